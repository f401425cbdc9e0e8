"""Output held in memory, with a bound."""

from collections.abc import Callable


class Capture:
    """A sink that keeps the start and the end of what it is given, by default half each, and passes all of it on."""

    def __init__(self, limit: int, onward: Callable[[bytes], None] = lambda _: None, head: int | None = None) -> None:
        self._head_size, self._tail_size = (limit // 2, limit // 2) if head is None else (head, limit - head)
        self.head, self._tail, self.size, self._onward = bytearray(), bytearray(), 0, onward

    def __call__(self, data: bytes) -> None:
        self.size += len(data)
        room = self._head_size - len(self.head)
        self.head += data[:room]
        self._tail += data[room:]
        del self._tail[: -self._tail_size or len(self._tail)]
        self._onward(data)

    @property
    def dropped(self) -> int:
        return self.size - len(self.head) - len(self._tail)

    def __bytes__(self) -> bytes:
        return bytes(self.head + (b"\n[%d bytes left out]\n" % self.dropped if self.dropped else b"") + self._tail)

    def __str__(self) -> str:
        return bytes(self).decode(errors="replace")
