"""What a reader types, as it is written."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.manual import bash, fences
from trialbox.assets import CHECKOUT


def test_the_tutorial(any_backend):
    for fence in fences(CHECKOUT / "docs/tutorial.md", "sh", "text"):
        if fence.info == "sh":
            printed = bash(fence.content, {"TRIALBOX_BACKEND": any_backend, "TRIALBOX_JOBS": "2"})
        else:
            assert [line for line in fence.content.splitlines() if line not in printed] == [], printed


@pytest.mark.parametrize(
    "typed, completed",
    [
        ("bun\tcr\tsmo\t--age\tclau\t--backend bw\t", "bundle create smoke --agent claudecode --backend bwrap"),
        ("run ./my-t\tfi\t--config la\t", "run ./my-tasks/first.yaml --config lab.toml"),
    ],
)
def test_the_tab_key_in_bash(typed, completed):
    [setup] = (one.content for one in fences(CHECKOUT / "docs/running.md", "sh") if "COMPLETE" in one.content)
    Path("bashrc").write_text(setup)
    Path("my-tasks").mkdir()
    Path("my-tasks/first.yaml").touch()
    Path("lab.toml").touch()
    env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "HOME": os.getcwd(), "TERM": "dumb"}
    keys = f"trialbox {typed}\x01echo \n"  # Ctrl-A goes to the line's start, so the command is printed and not run.
    argv = ["bash", "--rcfile", "bashrc", "-i"]
    done = subprocess.run(argv, input=keys, capture_output=True, text=True, env=env, start_new_session=True, check=True)
    assert done.stdout == f"trialbox {completed}\n"
