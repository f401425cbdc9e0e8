"""Sends back the files that differ from those that the runner knows."""

import os
import stat
import sys
from _blake2 import blake2b

from . import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_ENTRIES = 500_000
MAX_PATH = {"linux": 2048, "win32": 240}.get(sys.platform, 1000)
"""Short of the system's own limit, so that what is taken from one sandbox fits into the next."""
PAGE = os.sysconf("SC_PAGE_SIZE") if os.name == "posix" else 4096
_READ = sum(getattr(os, name, 0) for name in ("O_RDONLY", "O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))
Fields = tuple[bytes, bytes, bytes, bytes]


def listed(payload: bytes) -> "Iterator[tuple[bytes, Fields]]":
    """The entries of one ENTRY frame."""
    fields = iter(payload.split(b"\0"))
    return zip(fields, zip(fields, fields, fields, fields))  # noqa: B905


def differences(folder: bytes, known: dict[bytes, Fields], budget: int) -> "Iterator[tuple[int, bytes]]":
    """Frames for all that is not as known. An entry of kind "gone" was known and is no longer there.

    Content is compared, never time stamps: a write through mmap leaves those unchanged. If room may be short, small
    files go first, so that one huge sparse file cannot use up the budget.
    """
    found, left_out = walk(folder, open_up=True)
    if sum(status.st_size + PAGE for _, status in found) > budget:
        found.sort(key=lambda item: item[1].st_size)
    for name, status in found:
        path, size = folder + b"/" + name, status.st_size
        # What it will take in the grader's workspace. Hard links become copies, and only a short link takes no page.
        is_free = is_folder(status) or (size < 128 and stat.S_ISLNK(status.st_mode))
        cost = 0 if is_free else -(-size // PAGE) * PAGE
        try:
            if cost > budget:
                raise OSError(0, "too large")
            fields = _describe(path, status)
        except OSError as error:
            left_out.append((name, str(error.strerror).encode()))
            continue
        budget -= cost
        before = known.pop(name, None)
        if os.name == "nt":  # It has no executable bit to change.
            fields = fields[0], before[1] if before and before[0] == fields[0] else b"", *fields[2:]
        if before != fields:
            yield frames.ENTRY, frames.join(name, *fields)
            if fields[0] == b"file":
                yield from ((frames.DATA, chunk) for chunk in _promised(path, size))
    for name in known:
        yield frames.ENTRY, frames.join(name, b"gone", b"", b"0", b"")
    for name, reason in left_out:
        yield frames.LEFT_OUT, frames.join(name, reason)


def _describe(path: bytes, status: os.stat_result) -> Fields:
    mode, size = status.st_mode, status.st_size
    if not stat.S_ISREG(mode):
        if is_folder(status):
            return b"dir", b"", b"0", b""
        if stat.S_ISLNK(mode):
            return b"link", b"", b"0", os.readlink(path)
        raise OSError(0, "not a file, folder or link")
    if not mode & stat.S_IRUSR:
        os.chmod(path, mode | stat.S_IRUSR)
    digest = blake2b(digest_size=20)
    for chunk in _read(path, size):
        digest.update(chunk)
    return b"file", b"x" if mode & stat.S_IXUSR else b"", b"%d" % size, digest.hexdigest().encode()


def is_folder(status: os.stat_result) -> bool:
    """A Windows junction is a link."""
    return stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0)


def walk(folder: bytes, open_up: bool) -> tuple[list[tuple[bytes, os.stat_result]], list[tuple[bytes, bytes]]]:
    """What is below a folder, and what cannot be taken, with the reason.

    A folder that a command has shut is opened up only when none is running, or one could swap it for a link meanwhile.
    """
    found: list[tuple[bytes, os.stat_result]] = []
    left_out: list[tuple[bytes, bytes]] = []
    pending = [b""]
    for name in pending:
        path = folder + b"/" + name if name else folder
        try:
            if len(path) > MAX_PATH:
                raise OSError(0, "path too long")
            status = os.lstat(path)
            if is_folder(status):
                if open_up and not os.access(path, os.R_OK | os.X_OK):
                    os.chmod(path, 0o755)
                prefix = name + b"/" if name else b""
                pending += [prefix + child for child in os.listdir(path)[: MAX_ENTRIES + 1 - len(pending)]]
            if name:
                found.append((name, status))
        except OSError as error:
            left_out += [(name, str(error.strerror).encode())] * bool(name)
    return found, left_out + [(b".", b"too many files to take them all")] * (len(pending) > MAX_ENTRIES)


def _read(path: bytes, size: int) -> "Iterator[bytes]":
    file = os.open(path, _READ)
    try:
        while size and (chunk := os.read(file, min(size, frames.CHUNK))):
            size -= len(chunk)
            yield chunk
    finally:
        os.close(file)


def _promised(path: bytes, size: int) -> "Iterator[bytes]":
    """Just so many bytes. Between its rounds an agent may be alive, and its file may grow, shrink or go meanwhile."""
    try:
        for chunk in _read(path, size):
            size -= len(chunk)
            yield chunk
    except OSError:
        pass
    yield from (bytes(min(left, frames.CHUNK)) for left in range(size, 0, -frames.CHUNK))
