"""Content that an agent wrote, held in a file with no name for as long as an entry refers to it."""

import tempfile
import weakref
from collections.abc import Callable, Iterator

from trialbox.core.tree import CHUNK


class Spool:
    """Zeros are left as holes, so a sparse file takes no more room here than it did in the sandbox."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
        self._end = 0
        weakref.finalize(self, self._file.close)

    def next(self, size: int) -> Callable[[], Iterator[bytes]]:
        """The chunks of the next so many bytes to be written."""
        start = self._end

        def chunks() -> Iterator[bytes]:
            for offset in range(start, start + size, CHUNK):
                length = min(CHUNK, start + size - offset)
                self._file.seek(offset)
                yield self._file.read(length).ljust(length, b"\0")

        return chunks

    def write(self, data: bytes) -> None:
        if len(data) == CHUNK and data.count(0) == CHUNK:
            self._file.rollover()
        else:
            self._file.seek(self._end)
            self._file.write(data)
        self._end += len(data)
