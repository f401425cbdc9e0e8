"""A command on the host, whose pipes are always drained."""

import os
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from trialbox.core.background import in_thread
from trialbox.core.sandbox import Command, Sink
from trialbox.core.tree import CHUNK

PIPES: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
_LINGER = 0.5
"""Seconds to wait for the last output, when a background child keeps a pipe open."""


class HostProcess:
    def __init__(self, process: "subprocess.Popen[bytes]", command: Command, on_exit: Callable[[], None]) -> None:
        self._process, self._on_exit = process, on_exit
        self._input: SimpleQueue[bytes] = SimpleQueue()
        self._writing = threading.Lock()  # Both streams may go to one sink.
        in_thread(self._feed, process.stdin)
        streams = (process.stdout, command.stdout), (process.stderr, command.stderr)
        self._readers = [in_thread(self._drain, *stream) for stream in streams]

    def _feed(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:
            while data := self._input.get():
                stdin.write(data)
                stdin.flush()

    def _drain(self, stream: IO[bytes], sink: Sink) -> None:
        with stream:
            while data := os.read(stream.fileno(), CHUNK):
                with self._writing:
                    sink(data)

    def write(self, data: bytes) -> None:
        if data:
            self._input.put(data)

    def close_stdin(self) -> None:
        self._input.put(b"")

    def wait(self, timeout: float | None = None) -> int:
        try:
            code = self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        self._on_exit()
        for reader in self._readers:
            reader.join(_LINGER)
        return code if code >= 0 else 128 - code

    def finish(self) -> None:
        """Once every process is dead."""
        self.close_stdin()
        self._process.wait()
        for reader in self._readers:
            reader.join(10)
