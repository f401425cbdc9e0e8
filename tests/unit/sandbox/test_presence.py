from pathlib import Path

from trialbox.sandbox.presence import Presence


def test_a_runner_with_another_volume_at_the_same_path_is_not_taken_for_dead():
    first = Presence(Path("cache"))
    assert Presence(Path("cache")).dead_among({first.name}) == {first.name}
    Path("cache").rename("volume")
    assert Presence(Path("cache")).dead_among({first.name}) == set()
