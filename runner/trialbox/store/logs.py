"""A log that keeps its head and its tail."""

from collections import deque
from pathlib import Path
from typing import Self


class CappedLog:
    """The head is written as it comes, so it can be followed. The tail is held in memory until the end.

    A write never raises, since its caller may be serving the agent. A full disk is raised when the log is closed.
    """

    def __init__(self, path: Path, limit: int, append: bool = False) -> None:
        self._file = path.open("ab" if append else "wb")
        self._head_room = self._tail_size = max(1, limit // 2)
        self._tail: deque[bytes] = deque()
        self._in_tail = self._beyond_head = 0
        self._error: OSError | None = None

    @property
    def dropped(self) -> int:
        return max(0, self._beyond_head - self._tail_size)

    def write(self, data: bytes) -> None:
        head, rest = data[: self._head_room], data[self._head_room :]
        self._head_room -= len(head)
        try:
            self._file.write(head)
            self._file.flush()
        except OSError as error:
            self._error = error
        if rest:
            self._tail.append(rest)
            self._in_tail += len(rest)
            self._beyond_head += len(rest)
            while self._in_tail - len(self._tail[0]) >= self._tail_size:
                self._in_tail -= len(self._tail.popleft())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            if self.dropped:
                self._file.write(b"\n[%d bytes left out]\n" % self.dropped)
            self._file.write(b"".join(self._tail)[-self._tail_size :])
        if self._error:
            raise self._error
