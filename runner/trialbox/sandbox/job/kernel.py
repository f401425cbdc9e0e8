"""A Job Object. When its last handle closes, as when the runner dies, Windows kills all that is in it."""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from ctypes import c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from trialbox.core.limits import MB, Exceeded, Limits
from trialbox.sandbox.host.process import PIPES

assert sys.platform == "win32"

_ACCOUNTING, _COMPLETION_PORT, _EXTENDED_LIMITS, _CPU_RATE = 1, 7, 9, 15
_ACTIVE_PROCESSES, _JOB_MEMORY, _NO_ERROR_DIALOGS, _KILL_ON_CLOSE = 0x8, 0x200, 0x400, 0x2000
_ENABLE, _HARD_CAP = 0x1, 0x4
_MESSAGES: dict[int, Exceeded] = {3: "process_limit", 10: "memory_limit"}
_SUSPENDED, _NO_WINDOW, _KILLED = 0x4, 0x08000000, 137

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.CreateIoCompletionPort.restype = c_void_p


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("times", c_int64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("active_processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("basic", _BasicLimits),
        ("io", c_uint64 * 6),
        ("process_memory", c_size_t),
        ("job_memory", c_size_t),
        ("peaks", c_size_t * 2),
    )


class _Accounting(ctypes.Structure):
    _fields_ = (("times", c_int64 * 4), ("faults_and_total", c_uint32 * 2), ("active", c_uint32), ("ended", c_uint32))


def _checked(result: Any) -> Any:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def is_wine() -> bool:
    """It accepts every limit and enforces none."""
    return hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


class Job:
    def __init__(self, limits: Limits) -> None:
        self._job = c_void_p(_checked(_kernel.CreateJobObjectW(None, None)))
        self._port = c_void_p(_checked(_kernel.CreateIoCompletionPort(c_void_p(-1), None, c_size_t(0), 1)))
        flags = _ACTIVE_PROCESSES | _JOB_MEMORY | _NO_ERROR_DIALOGS | _KILL_ON_CLOSE
        basic = _BasicLimits(flags=flags, active_processes=limits.processes)
        _checked(self._set(_EXTENDED_LIMITS, _ExtendedLimits(basic=basic, job_memory=limits.memory_mb * MB)))
        _checked(self._set(_COMPLETION_PORT, (c_void_p * 2)(None, self._port)))
        share = max(1, min(10_000, round(10_000 * limits.cpus / (os.cpu_count() or 1))))
        self.caps_cpu = bool(self._set(_CPU_RATE, (c_uint32 * 2)(_ENABLE | _HARD_CAP, share)))

    def _set(self, kind: int, value: Any) -> Any:
        return _kernel.SetInformationJobObject(self._job, kind, ctypes.byref(value), ctypes.sizeof(value))

    def start(self, argv: Sequence[str], env: Mapping[str, str], cwd: str) -> "subprocess.Popen[bytes]":
        """It starts suspended, so that it is in the job before it can start anything."""
        # cmd takes its script as it stands, and not quoted as other programs take an argument.
        is_script = list(argv[1:-1]) == ["/d", "/s", "/c"]
        line = f'{subprocess.list2cmdline(argv[:-1])} "{argv[-1]}"' if is_script else subprocess.list2cmdline(argv)
        process = subprocess.Popen(line, env=env, cwd=cwd, creationflags=_SUSPENDED | _NO_WINDOW, **PIPES)
        handle = c_void_p(int(process._handle))  # type: ignore[attr-defined]
        try:
            _checked(_kernel.AssignProcessToJobObject(self._job, handle))
        except OSError:
            process.kill()
            raise
        ctypes.WinDLL("ntdll").NtResumeProcess(handle)
        return process

    def reached(self) -> Exceeded | None:
        message, key, detail = c_uint32(), c_size_t(), c_void_p()
        while _kernel.GetQueuedCompletionStatus(self._port, *map(ctypes.byref, (message, key, detail)), 0):
            if message.value in _MESSAGES:
                return _MESSAGES[message.value]
        return None

    def kill(self) -> None:
        counts = _Accounting(active=1)
        while counts.active:
            _checked(_kernel.TerminateJobObject(self._job, _KILLED))
            size = ctypes.sizeof(counts)
            _checked(_kernel.QueryInformationJobObject(self._job, _ACCOUNTING, ctypes.byref(counts), size, None))
            time.sleep(0.005 * bool(counts.active))

    def close(self) -> None:
        _kernel.CloseHandle(self._job)
        _kernel.CloseHandle(self._port)
