from sign import sign


def test_positive():
    assert sign(7) == 1


def test_negative():
    assert sign(-7) == -1
