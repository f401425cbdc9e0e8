import os
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest

from support.command import TRIALBOX, eventually, trialbox
from trialbox.cli.display import PlainDisplay


@pytest.mark.parametrize(
    "line, offered",
    [
        ("bun", ["plain,bundle"]),
        ("run sm", ["plain,small/", "plain,smoke"]),
        ("run ./sm", ["file,./sm"]),
        ("run smoke --agent cl", ["plain,claudecode"]),
        ("validate web --backend b", ["plain,bwrap"]),
    ],
)
def test_completion(line, offered):
    Path("small").mkdir()
    env = {
        "_TRIALBOX_COMPLETE": "bash_complete",
        "COMP_WORDS": f"trialbox {line}",
        "COMP_CWORD": str(len(line.split())),
    }
    assert trialbox(env=env).stdout.split() == offered


def test_plain_progress_says_what_a_silence_is_for():
    shown, display = [], PlainDisplay()
    display.QUIET_SECONDS, display.write = 0.5, shown.append
    for line in ("cache: fetching", "cache: fetched", "cache: compiling"):
        display.preparing(line)
    assert eventually(lambda: shown[-1] == "Preparing cache: compiling", 20)
    assert shown[0] == "Preparing cache: fetching"


def test_the_version():
    assert version("trialbox") in trialbox("--version").stdout


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_has_colour_unless_told_not_to(any_backend, no_color):
    ours, theirs = os.openpty()
    env = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    argv, shown = [*TRIALBOX, "run", "smoke", "--task", "csv-*", "--agent", "nop", "--backend", any_backend], b""
    with subprocess.Popen(argv, stdout=theirs, stderr=theirs, env=env), pytest.raises(OSError):
        os.close(theirs)
        while True:
            shown += os.read(ours, 1 << 16)
    os.close(ours)
    assert b"[1/1] csv-totals" in shown
    assert bool(re.search(rb"\x1b\[([\d;]*;)?[349]\d[\d;]*m", shown)) == (not no_color)
