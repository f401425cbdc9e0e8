import pytest

from unit.graders.tables import refusal


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"command": " "}, "command: "),
        ({"exit_code": 256}, "exit_code: "),
        ({"stream": "stderr"}, "it checks nothing"),
        ({"equals_file": "want"}, "in hidden/, 'want' does not exist"),
    ],
)
def test_bad_tables(keys, message):
    assert message in refusal({"kind": "command", "command": "true", **keys})
