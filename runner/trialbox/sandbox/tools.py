"""Runs the host's own programs while preparing."""

import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path

from trialbox.core.errors import InputError
from trialbox.core.sandbox import Say

_WHEELS_ONLY = "On the host only wheels are installed. To build one, use --backend docker or PIP_ONLY_BINARY=:none:."


def failure(what: str, output: Iterable[str]) -> InputError:
    return InputError(f"cannot prepare {what}. The last lines were:\n" + "\n".join(f"  {line}" for line in output))


def run_tool(argv: Sequence[str | Path], what: str, say: Say, cwd: Path | None = None) -> None:
    last: deque[str] = deque(maxlen=12)
    try:
        process = subprocess.Popen(
            argv,
            cwd=cwd,
            env={"PIP_ONLY_BINARY": ":all:", **os.environ},  # Building a package would run its code on the host.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        )
    except FileNotFoundError:
        raise InputError(f"cannot prepare {what}: {argv[0]} is not installed. Install it and try again.") from None
    with process:
        try:
            if process.stdin:
                process.stdin.close()
            for line in filter(None, map(str.strip, process.stdout or ())):
                last.append(line)
                say(f"{what}: {line}")
        except KeyboardInterrupt:
            if sys.platform == "win32":
                process.terminate()
            else:
                os.killpg(process.pid, signal.SIGTERM)
            raise
    if process.returncode:
        raise failure(what, [*last, *[_WHEELS_ONLY] * any("No matching distribution" in line for line in last)])
