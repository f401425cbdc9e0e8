from unit.graders.tables import refusal

TABLE = {"kind": "performance", "command": "bash run.sh"}


def test_it_needs_a_reference():
    assert "Add solution/" in refusal(TABLE)


def test_a_ratio_that_the_reference_cannot_meet_is_refused():
    assert "max_ratio: " in refusal(TABLE | {"max_ratio": 0.5}, {"solution/run.sh": "echo 1"})
