from itertools import count

from trialbox.core.once import Once


class Made:
    serials = count()

    def __init__(self):
        self.serial = next(self.serials)


def test_older_values_are_forgotten_unless_they_are_in_use():
    once = Once(newest=2)
    in_use = once.get("in use", Made)
    serials = {key: once.get(key, Made).serial for key in "abc"}
    assert once.get("in use", Made) is in_use
    assert [once.get(key, Made).serial == serials[key] for key in "cba"] == [True, True, False]


def test_by_default_all_are_remembered():
    once = Once()
    serials = [once.get(key, Made).serial for key in range(100)]
    assert [once.get(key, Made).serial for key in range(100)] == serials
