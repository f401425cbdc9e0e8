import pytest
from durations import parse_duration


@pytest.mark.parametrize("text, seconds", [("45s", 45), ("1h30m", 5400), ("2d 4h", 187200), ("0m", 0)])
def test_valid(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "90", "3w", "1h30", "h", "1.5h"])
def test_invalid(text):
    with pytest.raises(ValueError):
        parse_duration(text)
