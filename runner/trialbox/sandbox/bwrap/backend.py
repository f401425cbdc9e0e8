"""The bubblewrap backend."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from trialbox.core.errors import FaultError, InputError
from trialbox.core.sandbox import Isolation, SandboxSpec
from trialbox.sandbox import contents
from trialbox.sandbox.bwrap.arguments import command_line, system_view
from trialbox.sandbox.bwrap.roots import Roots
from trialbox.sandbox.choose import Context
from trialbox.sandbox.fleet import Fleet
from trialbox.sandbox.host.facts import this_machine
from trialbox.sandbox.keeper.frames import CHUNK
from trialbox.sandbox.system import sandbox_on


class BwrapPipe:
    """The keeper exits when its stdin closes, so `--die-with-parent`, which follows one thread, is not needed."""

    def __init__(self, argv: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            argv, stdin=pipe, stdout=pipe, stderr=pipe, env={"PATH": contents.SYSTEM_PATH}, start_new_session=True
        )
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._stdin, self._stdout, self._stderr = self._process.stdin, self._process.stdout, self._process.stderr
        self._reaping = threading.Lock()

    def send(self, data: bytes) -> None:
        self._stdin.write(data)
        self._stdin.flush()

    def receive(self) -> bytes:
        return os.read(self._stdout.fileno(), CHUNK)

    def explain(self) -> str:
        self.end()
        return self._stderr.read().decode(errors="replace").strip() or "the sandbox was killed"

    def end(self) -> None:
        """The group holds bubblewrap and the keeper, at every moment of their start. Commands are in others."""
        with self._reaping, suppress(ProcessLookupError):
            if self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)

    def release(self) -> None:
        with self._reaping, suppress(BrokenPipeError), self._process:
            self._process.wait()


class BwrapBackend:
    def __init__(self, context: Context) -> None:
        self._private, self._roots = context.private, Roots(context, lambda: [self._bwrap, *self._system])
        self._wants_overlay = context.settings.writable_system
        fleet = Fleet(lambda spec: sandbox_on(BwrapPipe(command_line(self._bwrap, self._system, spec)), spec))
        self.open, self.close = fleet.open, fleet.close
        self.prepare, self.clear = self._roots.prepare, self._roots.cache.clear
        self.shelf, self.pack, self.receive = self._roots.shelf, self._roots.pack, self._roots.receive

    @cached_property
    def _bwrap(self) -> str:
        if sys.platform != "linux":
            raise InputError("bubblewrap runs on Linux only.")
        if not (path := shutil.which("bwrap")):
            raise InputError("bubblewrap is not installed. Install your system's bubblewrap package.")
        return path

    @cached_property
    def _system(self) -> list[str]:
        return system_view(self._private)

    def probe(self) -> Isolation:
        version = subprocess.run([self._bwrap, "--version"], capture_output=True, text=True, check=False).stdout.strip()
        require_version(version, self._wants_overlay)
        try:
            with self.open(SandboxSpec(self._roots.bare())) as sandbox:
                sandbox.kill()
        except FaultError as error:
            raise InputError(f"{error}. {fix_for_namespaces()}") from None
        return Isolation.without(["cpu"], backend="bwrap", version=version.split()[-1], **this_machine())

    def sweep(self) -> int:
        """A sandbox lives in memory alone, so none can be left."""
        return 0


def require_version(version: str, wants_overlay: bool) -> None:
    least, purpose = (11, " for --writable-system") if wants_overlay else (8, "")
    if [int(number) for number in re.findall(r"\d+", version)] < [0, least]:
        raise InputError(f"{version} is too old{purpose}. Install 0.{least} or later.")


def fix_for_namespaces(kernel: Path = Path("/proc/sys")) -> str:
    def setting(name: str) -> str:
        return (kernel / name).read_text().strip() if (kernel / name).exists() else ""

    if setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
        profile = "bwrap-userns-restrict"
        return (
            "AppArmor restricts user namespaces here, as on Ubuntu 24.04. Allow them for bubblewrap: sudo apt install "
            f"apparmor-profiles && sudo cp /usr/share/apparmor/extra-profiles/{profile} /etc/apparmor.d/ && "
            f"sudo apparmor_parser -r /etc/apparmor.d/{profile}"
        )
    for name, value in (("kernel/unprivileged_userns_clone", 1), ("user/max_user_namespaces", 15000)):
        if setting(name) == "0":
            return f"User namespaces are switched off. Switch them on: sudo sysctl {name.replace('/', '.')}={value}"
    return "bubblewrap needs unprivileged user namespaces, which a container gives only if it is privileged."
