"""The keeper of a sandbox whose whole system is writable. It is root, and its commands have the task's own user."""

import os
import shutil

from . import frames, layers
from .disk import DiskUse
from .main import Keeper
from .watch import Watch
from .writing import Writer


def _table(name: str) -> list[list[bytes]]:
    if not os.path.isfile(f"/etc/{name}"):
        return []
    with open(f"/etc/{name}", "rb") as file:
        return [fields for line in file.read().splitlines() if len(fields := line.split(b":")) >= 4]


def _look_up(given: bytes) -> tuple[bytes, int, int, list[int], bytes]:
    """USER or USER:GROUP, by name or number, to the name, the ids, the other groups and the home folder."""
    user, _, group = given.partition(b":")
    known = (fields for fields in _table("passwd") if user in (fields[0], fields[2]) and len(fields) > 5)
    name, _, uid, gid, _, home, *_ = next(known, [user, b"", b"0" if user == b"root" else user, b"0", b"", b"/tmp"])
    groups = _table("group")
    gid = next((fields[2] for fields in groups if fields[0] == group), group) if group else gid
    if not (uid + gid).isdigit():
        raise OSError(0, f"the image has no user {given.decode(errors='replace')}")
    return name, int(uid), int(gid), [int(fields[2]) for fields in groups if name in fields[3].split(b",")], home


class SystemKeeper(Keeper):
    def __init__(self, watch: Watch) -> None:
        super().__init__(watch)
        self._requests |= {
            frames.USER: self._become,
            frames.MARK: self._mark,
            frames.PACK: self._pack,
            frames.UNPACK: lambda _, fields: layers.unpack(os.fsdecode(fields[0])),
        }

    def _become(self, channel: int, fields: list[bytes]) -> None:
        """Only its real ids change. Commands start with those alone, and the keeper keeps its powers.

        The folders that follow the cap are removed, to be made anew as that user's.
        """
        name, uid, gid, groups, home = _look_up(fields[0])
        self._disk = DiskUse(int(fields[1]))
        for folder in fields[2:]:
            shutil.rmtree(folder, ignore_errors=True)
        if uid or gid:
            os.setgroups(groups)
            os.setresgid(gid, 0, 0)
            os.setresuid(uid, 0, 0)
        self._streams.send(frames.DATA, channel, frames.join(name, home))

    def _look(self) -> None:
        if self._disk.is_over():
            self._streams.send(frames.LIMIT, 0, b"disk_limit")
            self._kill(0, [])
        else:
            super()._look()

    def _writer(self, folder: bytes) -> Writer:
        return Writer(folder, (os.getuid(), os.getgid()))

    def _mark(self, _channel: int, fields: list[bytes]) -> None:
        self._baseline = layers.Baseline(list(map(os.fsdecode, fields)))

    def _pack(self, channel: int, fields: list[bytes]) -> None:
        def send(data: bytes) -> None:
            self._streams.send(frames.DATA, channel, data)
            self._streams.catch_up()

        def leave_out(path: str, reason: str) -> None:
            self._streams.send(frames.LEFT_OUT, channel, frames.join(os.fsencode(path), reason.encode()))

        self._baseline.pack(send, int(fields[0]), leave_out)
