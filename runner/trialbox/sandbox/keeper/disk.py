"""Caps what a writable system takes of a disk that it shares, since few engines can set a quota."""

import os
import time

from .layers import mount_points, walk


def _free() -> int:
    disk = os.statvfs("/")
    return disk.f_bfree * disk.f_frsize


class DiskUse:
    """Adding up files is slow. So it waits until the disk has lost as much room, to anyone, as this one has left."""

    def __init__(self, cap: int) -> None:
        self._cap, self._left, self._free = cap, cap, _free()
        self._since = time.time_ns() - 50_000_000  # Files are stamped by a coarser clock.

    def is_over(self) -> bool:
        before, self._free = self._free, _free()
        self._left -= max(0, before - self._free)
        if self._left > 0:
            return False
        changed = (status for _, status in walk(mount_points()) if status.st_ctime_ns >= self._since)
        used = sum({(status.st_dev, status.st_ino): 512 * status.st_blocks for status in changed}.values())
        self._left = max(self._cap - used, self._cap // 4)
        return used > self._cap
