"""The manual's pages, and a shell to run their commands in."""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from itertools import takewhile
from pathlib import Path

from markdown_it import MarkdownIt

from trialbox.assets import CHECKOUT

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/*.md"))]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def spans(page, kind):
    return [span for token in tokens(page) for span in token.children or () if span.type == kind]


def fences(page, *languages):
    return [token for token in tokens(page) if token.type == "fence" and token.info in languages]


def commands(script):
    """The arguments of each `trialbox` in it."""
    for line in re.findall(r"(?m)(?:^|(?<=\s))trialbox .*", script.replace("\\\n", " ")):
        yield list(takewhile(lambda word: word not in ("|", "&", "&&"), shlex.split(line, comments=True)))[1:]


def scripts(page):
    return [fence.content for fence in fences(page, "sh", "bash") if any(commands(fence.content))]


def bash(script, env=()):
    """All that it printed. What it leaves running is ended."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    argv, env = ["bash", "-eo", "pipefail", "-c", script], os.environ | {"PATH": path} | dict(env)
    with tempfile.TemporaryFile("w+") as log:
        shell = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=env, process_group=0)
        try:
            shell.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
        log.seek(0)
        printed = log.read()
    assert shell.returncode == 0, f"{script}\n{printed}"
    return printed
