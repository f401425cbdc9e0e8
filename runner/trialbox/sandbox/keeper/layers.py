"""What changed in a writable system, as a tar archive with owners, modes and times.

A path that is gone is a character device in it, as in overlayfs. Names of users are never looked up through the C
library, which would load code that a command could have replaced.
"""

import io
import os
import shutil
import stat
import tarfile
from collections.abc import Callable, Iterator

from . import frames

_XATTR = "TRIALBOX.xattr."
_TYPES = {
    stat.S_IFREG: tarfile.REGTYPE,
    stat.S_IFDIR: tarfile.DIRTYPE,
    stat.S_IFLNK: tarfile.SYMTYPE,
    stat.S_IFIFO: tarfile.FIFOTYPE,
}
MAX_CHANGES = 1_000_000


def mount_points() -> set[str]:
    with open("/proc/self/mountinfo", encoding="utf-8", errors="surrogateescape") as mounts:
        return {line.split()[4] for line in mounts}


def walk(
    skipped: set[str], leave_out: Callable[[str, str], None] = lambda *_: None
) -> Iterator[tuple[str, os.stat_result]]:
    pending = [""]
    for folder in pending:
        try:
            for name in os.listdir(folder or "/"):
                if (path := f"{folder}/{name}") not in skipped:
                    yield path, (status := os.lstat(path))
                    pending += [path] * stat.S_ISDIR(status.st_mode)
        except OSError as error:
            leave_out(folder, str(error.strerror))


class Baseline:
    """Any change to a file, even through mmap, first copies it out of the image, and so gives it a new ctime."""

    def __init__(self, unsaved: list[str]) -> None:
        self._unsaved = {*unsaved, *mount_points()}
        self._before = {path: _stamp(status) for path, status in walk(self._unsaved)}

    def pack(self, send: Callable[[bytes], None], budget: int, leave_out: Callable[[str, str], None]) -> None:
        gone, changed = dict(self._before), dict[str, os.stat_result]()
        for path, status in walk(self._unsaved, leave_out):
            was = gone.pop(path, None)
            if was != _stamp(status) and stat.S_IFMT(status.st_mode) in _TYPES and (was or len(changed) < MAX_CHANGES):
                changed[path] = status
        for path in map(os.path.dirname, self._unsaved):  # The next sandbox has things of its own in these.
            gone.pop(path, None)
            if path in changed and not stat.S_ISDIR(changed[path].st_mode):
                del changed[path]
        paid_for: set[tuple[int, int]] = set()
        for path, status in sorted(changed.items(), key=lambda item: item[1].st_size):
            if not stat.S_ISREG(status.st_mode) or (inode := (status.st_dev, status.st_ino)) in paid_for:
                continue
            if (budget := budget - status.st_size) < 0:
                leave_out(path, "too large")
                del changed[path]
            elif status.st_nlink > 1:
                paid_for.add(inode)
        first_names: dict[tuple[int, int], str] = {}
        with tarfile.open(fileobj=_Onward(send), mode="w|", bufsize=frames.CHUNK, encoding="utf-8") as archive:
            for path in (path for path in gone if os.path.dirname(path) not in gone):
                member = tarfile.TarInfo(path[1:])
                member.type = tarfile.CHRTYPE
                archive.addfile(member)
            for path, status in sorted(changed.items()):
                member = _member(path, status)
                if member.isfile() and status.st_nlink > 1:
                    member.linkname = first_names.get((status.st_dev, status.st_ino), "")
                    first_names.setdefault((status.st_dev, status.st_ino), member.name)
                    member.type = tarfile.LNKTYPE if member.linkname else member.type
                member.size = status.st_size * member.isfile()
                with open(path, "rb") if member.isfile() else io.BytesIO() as content:
                    archive.addfile(member, content)


class _Onward(io.RawIOBase):
    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send = send

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._send(data)
        return len(data)


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ctime_ns, status.st_mode, status.st_size


def _member(path: str, status: os.stat_result) -> tarfile.TarInfo:
    member = tarfile.TarInfo(path[1:])
    member.type, member.mode = _TYPES[stat.S_IFMT(status.st_mode)], stat.S_IMODE(status.st_mode)
    member.uid, member.gid, member.mtime = status.st_uid, status.st_gid, status.st_mtime
    if member.issym():
        member.linkname = os.readlink(path)
    else:
        names = (name for name in os.listxattr(path) if name.startswith(("system.posix_acl", "user.")))
        member.pax_headers = {_XATTR + os.fsencode(name).hex(): os.getxattr(path, name).hex() for name in names}
    return member


def unpack(file: str) -> None:
    """Over the system, which no command has touched yet."""
    with tarfile.open(file, "r:", encoding="utf-8") as archive:
        os.unlink(file)
        archive.extraction_filter = lambda member, _: member
        archive.extractall("/", _with_room(archive), numeric_owner=True)
        for member in archive:
            for key in (key for key in member.pax_headers if key.startswith(_XATTR)):
                name, value = map(bytes.fromhex, (key.removeprefix(_XATTR), member.pax_headers[key]))
                os.setxattr(f"/{member.name}", name, value)


def _with_room(archive: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    for member in archive:
        path = f"/{member.name}"
        if os.path.isdir(path) and not os.path.islink(path):
            if not member.isdir():
                shutil.rmtree(path)
        elif os.path.lexists(path):
            os.unlink(path)
        if not member.ischr():
            yield member
