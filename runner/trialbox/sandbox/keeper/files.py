"""Writes the files that the runner sends, and sends back those that differ."""

import os
import stat
from _blake2 import blake2b

from . import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_ENTRIES = 500_000
MAX_PATH = 2048
PAGE = os.sysconf("SC_PAGE_SIZE") if os.name == "posix" else 4096
_BINARY, _NO_FOLLOW = getattr(os, "O_BINARY", 0), getattr(os, "O_NOFOLLOW", 0)


class Writer:
    """One PUT. The first error is kept for its answer."""

    def __init__(self, folder: bytes) -> None:
        self._folder = folder
        self._file = -1
        self.error: OSError | None = None
        try:
            os.makedirs(folder, exist_ok=True)
        except OSError as error:
            self.error = error

    def take(self, kind: int, payload: bytes) -> None:
        try:
            if self.error:
                return
            if kind == frames.ENTRY:
                self._create(*payload.split(b"\0"))
            while kind == frames.DATA and payload:
                payload = payload[os.write(self._file, payload) :]
        except OSError as error:
            self.error = error

    def _create(self, name: bytes, kind: bytes, executable: bytes, _size: bytes, identity: bytes) -> None:
        self.close()
        path = self._folder + b"/" + name
        if kind == b"dir":
            os.mkdir(path)
        elif kind == b"link":
            os.symlink(identity, path)
        else:
            self._file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o755 if executable else 0o644)

    def close(self) -> None:
        if self._file >= 0:
            os.close(self._file)
            self._file = -1


def differences(folder: bytes, known: dict[bytes, list[bytes]], budget: int) -> "Iterator[tuple[int, bytes]]":
    """Frames for all that is not as known. An entry of kind "gone" was known and is no longer there.

    Content is compared, never time stamps: a write through mmap leaves those unchanged. Small files go first, so
    that one huge sparse file cannot use up the budget.
    """
    found, left_out = _walk(folder)
    for name, status in sorted(found, key=lambda item: item[1].st_size):
        path, size = folder + b"/" + name, status.st_size
        if stat.S_ISDIR(status.st_mode):
            fields = [b"dir", b"", b"0", b""]
        elif stat.S_ISLNK(status.st_mode):
            fields = [b"link", b"", b"0", os.readlink(path)]
        elif not stat.S_ISREG(status.st_mode) or size > budget:
            left_out.append((name, b"too large" if size else b"not a file, folder or link"))
            continue
        else:
            budget -= -(-size // PAGE) * PAGE  # What it will take in the grader's workspace.
            if not status.st_mode & stat.S_IRUSR:
                os.chmod(path, status.st_mode | stat.S_IRUSR)
            digest = blake2b(digest_size=20)
            for chunk in _read(path):
                digest.update(chunk)
            fields = [
                b"file",
                b"x" if status.st_mode & stat.S_IXUSR else b"",
                b"%d" % size,
                digest.hexdigest().encode(),
            ]
        before = known.pop(name, None)
        if os.name == "nt":  # It has no executable bit to change.
            fields[1] = before[1] if before and before[0] == fields[0] else b""
        if before != fields:
            yield frames.ENTRY, frames.join(name, *fields)
            if fields[0] == b"file":
                yield from ((frames.DATA, chunk) for chunk in _read(path))
    for name in known:
        yield frames.ENTRY, frames.join(name, b"gone", b"", b"0", b"")
    for name, reason in left_out:
        yield frames.LEFT_OUT, frames.join(name, reason)


def _walk(folder: bytes) -> tuple[list[tuple[bytes, os.stat_result]], list[tuple[bytes, bytes]]]:
    found: list[tuple[bytes, os.stat_result]] = []
    left_out: list[tuple[bytes, bytes]] = []
    pending = [b""] if _open_up(folder) else []
    for prefix in pending:
        with os.scandir(folder + b"/" + prefix) as items:
            for item in items:
                name = prefix + item.name
                if len(found) + len(left_out) >= MAX_ENTRIES:
                    return found, [*left_out, (name, b"too many files, as are all after it")]
                if len(name) > MAX_PATH:
                    left_out.append((name, b"path too long"))
                    continue
                found.append((name, item.stat(follow_symlinks=False)))
                if item.is_dir(follow_symlinks=False) and _open_up(item.path):
                    pending.append(name + b"/")
    return found, left_out


def _open_up(folder: bytes) -> bool:
    """A command may have taken away a folder's permissions, or the folder itself."""
    try:
        status = os.lstat(folder)
        is_folder = stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0)  # A junction is a link.
        if is_folder and not os.access(folder, os.R_OK | os.X_OK):
            os.chmod(folder, 0o755)
        return is_folder
    except OSError:
        return False


def _read(path: bytes) -> "Iterator[bytes]":
    file = os.open(path, os.O_RDONLY | _NO_FOLLOW | _BINARY)
    try:
        while chunk := os.read(file, frames.CHUNK):
            yield chunk
    finally:
        os.close(file)
