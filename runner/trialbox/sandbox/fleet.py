"""A backend's open sandboxes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from trialbox.core.errors import FaultError
from trialbox.core.sandbox import Sandbox, SandboxSpec


class Member(Sandbox, Protocol):
    def begin(self) -> None: ...

    def end(self) -> None:
        """End it now. Safe from any thread, at any time, more than once."""

    def close(self) -> None: ...


class Fleet:
    def __init__(self, start: Callable[[SandboxSpec], Member]) -> None:
        self._start = start
        self._members: set[Member] = set()
        self._lock = threading.Lock()
        self._closed = False

    def _require_open(self) -> None:
        if self._closed:
            raise FaultError("runner", "the run was stopped")

    @contextmanager
    def open(self, spec: SandboxSpec) -> Iterator[Sandbox]:
        self._require_open()
        member = self._start(spec)
        try:
            with self._lock:
                self._require_open()
                self._members.add(member)
            member.begin()
            yield member
        finally:
            with self._lock:
                self._members.discard(member)
            member.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for member in self._members:
                member.end()
