import subprocess
import sys


def words(*arguments):
    command = [sys.executable, "words.py", *arguments]
    return subprocess.run(command, input="b c a C b d c a", capture_output=True, text=True, check=True).stdout


def test_default():
    assert words() == "a 2\nb 2\nc 3\nd 1\n"


def test_top():
    assert words("--top", "2") == "c 3\na 2\n"


def test_more_than_there_are():
    assert words("--top", "9") == "c 3\na 2\nb 2\nd 1\n"
