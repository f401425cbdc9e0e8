"""The Job Objects backend."""

import os
import platform
import shutil
import sys
from contextlib import closing
from pathlib import Path

from trialbox.core.errors import InputError
from trialbox.core.layout import Places
from trialbox.core.limits import Limits
from trialbox.core.sandbox import SEAL, Isolation, SandboxSpec
from trialbox.sandbox.choose import Context
from trialbox.sandbox.host.backend import HostBackend
from trialbox.sandbox.host.facts import this_machine
from trialbox.sandbox.host.sandbox import Confinement

if sys.platform == "win32":
    from trialbox.sandbox.job.kernel import Job, is_wine

_ELSEWHERE = "Job Objects exist on Windows only."


def _env() -> dict[str, str]:
    """Windows's own folders, the runner's Python for its libraries, and Git with its bash if that is installed."""
    env = {name: os.environ[name] for name in ("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT") if name in os.environ}
    git, base = shutil.which("git"), Path(sys.base_prefix)
    folders = [up / "bin" for up in Path(git).parents if (up / "bin" / "bash.exe").exists()][:1] if git else []
    folders += [Path(env.get("SYSTEMROOT", ""), "System32"), base, base / "Library" / "bin"]
    return env | {"PATH": os.pathsep.join(map(str, folders)), "PYTHONUTF8": "1"}


def _confine(spec: SandboxSpec, _folder: Path, _places: Places) -> Confinement:
    if sys.platform == "win32":
        return Job(spec.limits)
    raise InputError(_ELSEWHERE)


class JobBackend(HostBackend):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Job Objects", _env(), _confine)

    def probe(self) -> Isolation:
        if sys.platform == "win32":
            with closing(Job(Limits())) as job:
                lacking = ("memory", "processes", "cpu") if is_wine() else () if job.caps_cpu else ("cpu",)
            return Isolation.without((*SEAL, *lacking), backend="job", version=platform.version(), **this_machine())
        raise InputError(_ELSEWHERE)
