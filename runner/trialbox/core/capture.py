"""Output held in memory, with a bound."""


class Capture:
    """A sink that keeps the start and the end of what it is given."""

    def __init__(self, limit: int) -> None:
        self._half, self._head, self._tail, self.size = limit // 2, bytearray(), bytearray(), 0

    def __call__(self, data: bytes) -> None:
        self.size += len(data)
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[: -self._half or len(self._tail)]

    @property
    def dropped(self) -> int:
        return self.size - len(self._head) - len(self._tail)

    def __bytes__(self) -> bytes:
        return bytes(self._head + (b"\n[%d bytes left out]\n" % self.dropped if self.dropped else b"") + self._tail)

    def __str__(self) -> str:
        return bytes(self).decode(errors="replace")
