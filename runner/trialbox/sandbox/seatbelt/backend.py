"""The Seatbelt backend."""

import os
import platform
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from trialbox.core.errors import InputError
from trialbox.core.layout import Places
from trialbox.core.limits import MB, Exceeded, Limits
from trialbox.core.sandbox import Isolation, SandboxSpec
from trialbox.sandbox import contents
from trialbox.sandbox.choose import Context
from trialbox.sandbox.host.backend import HostBackend
from trialbox.sandbox.host.facts import this_machine
from trialbox.sandbox.host.process import PIPES
from trialbox.sandbox.host.sandbox import Confinement
from trialbox.sandbox.seatbelt import members
from trialbox.sandbox.seatbelt.profile import SANDBOX_EXEC, sandbox_exec
from trialbox.sandbox.selftest import self_test

ENV = {"PATH": f"/opt/homebrew/bin:{contents.SYSTEM_PATH}", "SHELL": "/bin/bash"}


class Seatbelt:
    def __init__(self, prefix: Sequence[str], folder: Path, limits: Limits) -> None:
        self._prefix, self._folder, self._limits = prefix, folder, limits
        self._started: list[subprocess.Popen[bytes]] = []
        (folder / "mark").touch()
        lifeline = [sys.executable, "-I", "-m", members.__name__, str(folder)]
        self._lifeline = subprocess.Popen(lifeline, stdin=subprocess.PIPE, cwd="/", env={}, start_new_session=True)

    def start(self, argv: Sequence[str], env: Mapping[str, str], cwd: str) -> "subprocess.Popen[bytes]":
        env = {**env, members.MARK: str(self._folder)}
        self._started.append(
            subprocess.Popen([*self._prefix, *argv], env=env, cwd=cwd, start_new_session=True, **PIPES)
        )
        assert self._lifeline.stdin
        os.write(self._lifeline.stdin.fileno(), b"%d\n" % self._started[-1].pid)
        return self._started[-1]

    def reached(self) -> Exceeded | None:
        """Seatbelt has no limits of its own, so these are sampled."""
        threads = memory = 0
        for process in members.members(self._folder):
            with suppress(psutil.Error):
                threads += process.num_threads()
                memory += process.memory_info().rss
        if threads > self._limits.processes:
            return "process_limit"
        return "memory_limit" if memory > self._limits.memory_mb * MB else None

    def kill(self) -> None:
        members.kill_members(self._folder, [process.pid for process in self._started])
        for process in self._started:
            process.kill()

    def close(self) -> None:
        with self._lifeline:
            self._lifeline.kill()


class SeatbeltBackend(HostBackend):
    def __init__(self, context: Context) -> None:
        def confine(spec: SandboxSpec, folder: Path, places: Places) -> Confinement:
            return Seatbelt(sandbox_exec(spec.root, places, context.private, Path.home()), folder, spec.limits)

        super().__init__(context, "Seatbelt", ENV, confine)

    def probe(self) -> Isolation:
        """Profiles are undocumented and differ between releases, so the seal is tried before every run."""
        if not os.path.exists(SANDBOX_EXEC):
            raise InputError("Seatbelt runs on macOS only.")
        if os.geteuid() == 0:
            raise InputError("Seatbelt cannot change the user, and agents must not be root. Run without sudo.")
        isolation = Isolation.without(
            ("own user", "cpu"), backend="seatbelt", version=platform.mac_ver()[0], **this_machine()
        )
        self_test(self, isolation, self.prepare(None, None, lambda _: None))
        return isolation
