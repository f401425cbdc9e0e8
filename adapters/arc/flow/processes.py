"""Runs programs, and leaves none behind. A server that outlived the adapter could take the grading port."""

import os
import secrets
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

KEPT_BYTES = 8000


class Process:
    """Its input and output are files, so neither a long prompt nor a background job can block anything."""

    def __init__(self, argv: Sequence[str], folder: Path, env: dict[str, str], stdin: str = "") -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryFile() as given:
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
            self._process = subprocess.Popen(
                argv, cwd=folder, env=env, stdin=given, stdout=self._output, stderr=self._output, start_new_session=True
            )

    @property
    def code(self) -> int | None:
        return self._process.poll()

    def finish(self, seconds: float) -> None:
        try:
            self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def __str__(self) -> str:
        file = self._output.fileno()
        tail = os.pread(file, KEPT_BYTES, max(0, os.fstat(file).st_size - KEPT_BYTES)).decode(errors="replace")
        state = {None: "still running", -signal.SIGKILL: "killed"}.get(self.code, f"exit code {self.code}")
        return f"{state}\n{tail}"


def run(argv: Sequence[str], folder: Path, env: dict[str, str], seconds: float, stdin: str = "") -> Process:
    process = Process(argv, folder, env, stdin)
    process.finish(seconds)
    return process


@contextmanager
def marked_environment() -> Iterator[dict[str, str]]:
    """Whatever was started with it is killed at the end, in whichever session it has moved to."""
    mark = secrets.token_hex(16)
    try:
        yield {**os.environ, "ADAPTER_TURN": mark}
    finally:
        for variables in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if mark.encode() in variables.read_bytes():
                    os.kill(int(variables.parent.name), signal.SIGKILL)
