"""The bubblewrap backend."""

import os
import platform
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

from trialbox.core import layout
from trialbox.core.agent import Agent
from trialbox.core.environment import Environment
from trialbox.core.errors import FaultError, InputError
from trialbox.core.frozen import digest_of
from trialbox.core.sandbox import Isolation, Root, SandboxSpec, Say
from trialbox.core.task import Task
from trialbox.sandbox import contents
from trialbox.sandbox.bwrap.arguments import command_line, system_view
from trialbox.sandbox.bwrap.cache import HostCache
from trialbox.sandbox.keeper.frames import CHUNK
from trialbox.sandbox.kept import Fleet
from trialbox.settings import Settings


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

    def explain(self) -> FaultError:
        self.end()
        return FaultError("sandbox", self._stderr.read().decode(errors="replace").strip() or "the sandbox was killed")

    def end(self) -> None:
        """The group holds bubblewrap and the keeper, at every moment of their start. Commands are in others."""
        with self._reaping, suppress(ProcessLookupError):
            if self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)

    def release(self) -> None:
        with self._reaping, suppress(BrokenPipeError), self._process:
            self._process.wait()


class BwrapBackend:
    def __init__(self, settings: Settings, private: Sequence[Path]) -> None:
        self._settings, self._private = settings, private
        self._fleet = Fleet(lambda spec: BwrapPipe(command_line(self._bwrap, self._system, spec)))
        self.open, self.close = self._fleet.open, self._fleet.close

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

    @cached_property
    def _python(self) -> str:
        """One that lies in the system's folders, since a sandbox sees no others."""
        for name in ("python3", *(f"python3.{minor}" for minor in range(16, 10, -1))):
            for folder in ("/usr/bin", "/usr/local/bin"):
                real = os.path.realpath(f"{folder}/{name}")
                if re.fullmatch(r"/usr/.*/python3\.(1[1-9]|[2-9]\d)", real) and os.access(real, os.X_OK):
                    return real
        raise InputError("sandboxes need Python 3.11 or later under /usr. Install your system's python3 package.")

    @cached_property
    def _cache(self) -> HostCache:
        return HostCache(self._settings.cache_dir / "host", self._python)

    def probe(self) -> Isolation:
        version = subprocess.run([self._bwrap, "--version"], capture_output=True, text=True, check=False).stdout.strip()
        if [int(number) for number in re.findall(r"\d+", version)] < [0, 8]:
            raise InputError(f"{version} is too old. Install 0.8 or later.")
        try:
            with self.open(SandboxSpec(self._root({layout.KEEPER: self._cache.keeper(lambda _: None)}))) as sandbox:
                sandbox.kill()
        except FaultError as error:
            raise InputError(
                f"{error}. bubblewrap needs unprivileged user namespaces; on Ubuntu 24.04, load AppArmor's "
                "bwrap-userns-restrict profile."
            ) from None
        return Isolation(
            backend="bwrap",
            version=version.split()[-1],
            machine=platform.machine(),
            enforced=contents.SEALED,
            not_enforced=("memory", "cpu"),
        )

    def prepare(self, task: Task | None, agent: Agent | None, say: Say) -> Root:
        environment = task.environment if task else Environment()
        if task and (keys := [key for key in ("apt", "image", "dockerfile") if getattr(environment, key)]):
            raise InputError(
                f"task {task.ref.id}: bubblewrap cannot provide environment.{keys[0]}. Use --backend docker."
            )
        mounts = {layout.KEEPER: self._cache.keeper(say), layout.PYTHON: self._cache.python(environment.pip, say)}
        if agent and agent.files:
            mounts[layout.ADAPTER] = self._cache.files("adapter", contents.adapter_tree(agent))
        if agent and (agent.manifest.install.npm or agent.manifest.install.needs):
            mounts[layout.AGENT] = self._cache.agent(agent.name, agent.manifest.install, say)
        return self._root(mounts)

    def _root(self, mounts: dict[str, Path]) -> Root:
        env = dict(contents.DEFAULT_ENV)
        if layout.AGENT in mounts:
            env["PATH"] += f":{layout.AGENT}/bin"
        return Root(
            digest="host:" + digest_of([path.name for path in mounts.values()]),
            base=self._python,
            mounts={target: str(source) for target, source in mounts.items()},
            env=env,
        )
