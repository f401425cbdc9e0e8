"""A log that keeps its head and its tail."""

from pathlib import Path
from typing import Self


class CappedLog:
    """The head is written as it comes, so it can be followed. The tail is held in memory until the end."""

    def __init__(self, path: Path, limit: int) -> None:
        self._file = path.open("wb", buffering=0)
        self._head_room = self._tail_size = max(1, limit // 2)
        self._tail = bytearray()
        self._beyond_head = 0

    def write(self, data: bytes) -> None:
        head, rest = data[: self._head_room], data[self._head_room :]
        if head:
            self._file.write(head)
            self._head_room -= len(head)
        self._beyond_head += len(rest)
        self._tail += rest
        del self._tail[: -self._tail_size]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            if dropped := self._beyond_head - len(self._tail):
                self._file.write(b"\n[%d bytes left out]\n" % dropped)
            self._file.write(self._tail)
