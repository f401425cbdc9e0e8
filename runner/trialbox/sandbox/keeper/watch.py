"""Notices that a sandbox has reached a limit, also when the kernel refused or killed only one of its children."""

import os

from .files import PAGE

# A control group's counters and caps, in versions 2 and 1. Docker's sandboxes have them, and bubblewrap's do not.
_COUNTERS = (
    (b"memory_limit", b"oom_kill", "memory.events", "memory.max"),
    (b"memory_limit", b"oom_kill", "memory/memory.oom_control", "memory/memory.limit_in_bytes"),
    (b"process_limit", b"max", "pids.events", "pids.max"),
    (b"process_limit", b"max", "pids/pids.events", "pids/pids.max"),
)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(8192)
    except OSError:  # No such counter, or the process has just ended.
        return b""


def _number_after(name: bytes, text: bytes) -> int:
    words = text.split()
    return int(words[words.index(name) + 1]) if name in words else 0


class Watch:
    def __init__(self, processes: int, memory: int, folders: list[str], group: str = "/sys/fs/cgroup") -> None:
        self._processes, self._memory, self._folders = processes, memory, folders
        # An engine that may not make a group drops the limits, and shows a group that others share.
        asked = {b"memory_limit": memory, b"process_limit": processes}
        self._counters = {
            limit: (name, f"{group}/{counter}")
            for limit, name, counter, cap in _COUNTERS
            if _read(f"{group}/{cap}").strip() == b"%d" % asked[limit]
        }

    @property
    def has_control_group(self) -> bool:
        return bool(self._counters)

    def reached(self) -> bytes:
        """The name of a limit, or nothing."""
        for limit, (name, path) in self._counters.items():
            if _number_after(name, _read(path)):
                return limit
        disks = [os.statvfs(folder) for folder in self._folders]
        if any(not disk.f_bavail or (disk.f_files and not disk.f_favail) for disk in disks):
            return b"disk_limit"
        if len(self._counters) == 2:
            return b""
        return self._sample(sum((disk.f_blocks - disk.f_bfree) * disk.f_frsize for disk in disks))

    def _sample(self, in_files: int) -> bytes:
        stats = {
            pid: _read(f"/proc/{pid}/stat").rpartition(b")")[2].split() for pid in os.listdir("/proc") if pid.isdigit()
        }
        if sum(int(fields[17]) for fields in stats.values() if fields) > self._processes:
            return b"process_limit"
        if in_files + PAGE * sum(int(fields[21]) for fields in stats.values() if fields) <= self._memory:
            return b""
        # That sum counts a page once for each process that shares it. The exact one is slower to get.
        private = shared = 0
        for pid in stats:
            text = _read(f"/proc/{pid}/smaps_rollup") or _read(f"/proc/{pid}/status")
            private += 1024 * (_number_after(b"Pss_Anon:", text) or _number_after(b"RssAnon:", text))
            shared += 1024 * (_number_after(b"Pss_Shmem:", text) or _number_after(b"RssShmem:", text))
        return b"memory_limit" if private + max(shared, in_files) > self._memory else b""
