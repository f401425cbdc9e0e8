"""Finds and kills a sandbox's processes. macOS has no namespace to hold them, and any of them may detach.

Run as a program with the sandbox's folder, it reads commands' ids until its stdin closes, and then ends that sandbox.
That is how one dies with its runner.
"""

import ctypes
import os
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from trialbox.sandbox.host.folders import remove_tree

MARK = "TRIALBOX_SANDBOX"
_BY_PATH, _NO_REPORT = 1, 0x40000000


@cache
def _denies() -> Callable[[int, Path], bool]:
    if sys.platform != "darwin":
        return lambda *_: False
    check = ctypes.CDLL(None).sandbox_check
    check.argtypes = ctypes.c_int, ctypes.c_char_p, ctypes.c_int  # The path is a variadic argument.
    return lambda pid, path: bool(check(pid, b"file-write-data", _BY_PATH | _NO_REPORT, ctypes.c_char_p(bytes(path))))


def _is_member(process: psutil.Process, folder: Path) -> bool:
    """By its profile, which it cannot shed: no other may write inside the folder and not to the folder itself.

    A variable marks it too, from before the profile is applied.
    """
    with suppress(psutil.Error):
        if process.uids().real == os.getuid() and process.status() != psutil.STATUS_ZOMBIE:
            by_profile = _denies()(process.pid, folder) and not _denies()(process.pid, folder / "mark")
            return by_profile or process.environ().get(MARK) == str(folder)
    return False


def members(folder: Path) -> list[psutil.Process]:
    return [process for process in psutil.process_iter() if _is_member(process, folder)]


def kill_members(folder: Path, leaders: Iterable[int]) -> None:
    """First the commands' own groups, at a stroke. Then any that left them, until a look finds none."""
    for leader in leaders:
        with suppress(OSError, psutil.Error):
            # A group's number is not given out again while it has a member. If a stranger has it, it was empty.
            if not psutil.pid_exists(leader) or _is_member(psutil.Process(leader), folder):
                os.killpg(leader, signal.SIGKILL)
    while found := members(folder):
        for process in found:
            with suppress(psutil.NoSuchProcess):
                process.kill()


if __name__ == "__main__":
    kill_members(Path(sys.argv[1]), list(map(int, sys.stdin)))
    remove_tree(Path(sys.argv[1]))
