"""Writes the files that the runner sends."""

import os
import sys

from . import files, frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_NEW = os.O_WRONLY | os.O_CREAT | os.O_EXCL


class Writer:
    """One PUT. The first error is kept for its answer. With an owner, it writes over what an image has there."""

    def __init__(self, folder: bytes, owner: tuple[int, int] | None = None) -> None:
        self._folder, self._owner = folder + b"/", owner
        self._entries: Iterator[tuple[bytes, files.Fields]] = iter(())
        self._file, self._left = -1, 0
        self.error: OSError | None = None
        try:
            if not os.path.isdir(folder):
                os.makedirs(folder)
                self._give(folder)
        except OSError as error:
            self.error = error

    def take(self, kind: int, payload: bytes) -> None:
        if kind == frames.ENTRY:
            self.close()
            self._entries, payload = files.listed(payload), b""
        try:
            if not self.error:
                self._advance(memoryview(payload))
        except OSError as error:
            self.error = error

    def _advance(self, data: memoryview) -> None:
        """Through the entries, as far as there is content for them."""
        if self._file >= 0:
            data = self._fill(data)
        if self._left:
            return
        for name, (kind, executable, size, identity) in self._entries:
            path = self._folder + name
            if self._owner and os.path.lexists(path):
                if kind == b"dir" and os.path.isdir(path):
                    continue
                os.unlink(path)
            if kind == b"file":
                self._file, self._left = os.open(path, _NEW, 0o755 if executable else 0o644), int(size)
                data = self._fill(data)
            elif kind == b"dir":
                os.mkdir(path)
            else:
                os.symlink(identity, path)
            self._give(path)
            if self._left:
                return
        if data:
            raise OSError(0, "more content came than was listed")

    def _fill(self, data: memoryview) -> memoryview:
        """What the open file leaves of the data."""
        while self._left and data:
            written = os.write(self._file, data[: self._left])
            data, self._left = data[written:], self._left - written
        if not self._left:
            os.close(self._file)
            self._file = -1
        return data

    def _give(self, path: bytes) -> None:
        if self._owner and sys.platform != "win32":
            os.lchown(path, *self._owner)

    def close(self) -> None:
        if self._file >= 0:
            os.close(self._file)
            self._file, self.error = -1, self.error or OSError(0, "less content came than was listed")
