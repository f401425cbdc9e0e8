"""A log that keeps its head and its tail."""

from pathlib import Path
from typing import Self

from trialbox.core.capture import Capture


class CappedLog:
    """The head is written as it comes, so it can be followed. The tail is held in memory until the end.

    A write never raises, since its caller may be serving the agent. A full disk is raised when the log is closed.
    """

    def __init__(self, path: Path, limit: int, append: bool = False) -> None:
        self._file = path.open("ab" if append else "wb")
        self._head_room = max(1, limit // 2)
        self._tail = Capture(self._head_room, head=0)
        self._error: OSError | None = None

    @property
    def dropped(self) -> int:
        return self._tail.dropped

    def write(self, data: bytes) -> None:
        head, rest = data[: self._head_room], data[self._head_room :]
        self._head_room -= len(head)
        try:
            self._file.write(head)
            self._file.flush()
        except OSError as error:
            self._error = error
        self._tail(rest)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            self._file.write(bytes(self._tail))
        if self._error:
            raise self._error
