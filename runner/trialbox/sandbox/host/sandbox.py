"""A sandbox that is a folder of the host, for systems with no namespaces. A Confinement holds its processes."""

import os
import shutil
import socket
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

from trialbox.core import layout
from trialbox.core.errors import FaultError, RefusedError, is_disk_full
from trialbox.core.layout import Places
from trialbox.core.limits import MB, Exceeded
from trialbox.core.sandbox import Command, Dial, SandboxSpec, Snapshot
from trialbox.core.tree import Tree, write_tree
from trialbox.sandbox.host.folders import discard_tree
from trialbox.sandbox.host.port import GatewayPort
from trialbox.sandbox.host.process import HostProcess
from trialbox.sandbox.keeper import files
from trialbox.sandbox.transfer import Receiver, listing

LOOK_EVERY = 0.25
_NO_LOOPBACK = "this backend's sandboxes have no loopback of their own"


class Confinement(Protocol):
    def start(self, argv: Sequence[str], env: Mapping[str, str], cwd: str) -> "subprocess.Popen[bytes]":
        """With pipes for all three streams."""

    def reached(self) -> Exceeded | None: ...

    def kill(self) -> None:
        """Return when every process is dead."""

    def close(self) -> None: ...


class HostSandbox:
    def __init__(self, folder: Path, spec: SandboxSpec, confine: Callable[[Path, Places], Confinement]) -> None:
        self._folder, self._spec, self._confine = folder, spec, confine
        self._stack, self._lock, self._ended = ExitStack(), threading.RLock(), threading.Event()
        self._processes: list[HostProcess] = []
        self._confinement: Confinement | None = None
        dials = {"gateway_port": spec.dial, "proxy_port": spec.proxy}
        self._doors = {name: (socket.create_server(("127.0.0.1", 0)), dial) for name, dial in dials.items() if dial}
        ports = dict.fromkeys(dials, 0) | {name: door[0].getsockname()[1] for name, door in self._doors.items()}
        self.exceeded: Exceeded | None = None
        self.places = Places(
            workspace=str(folder / "workspace"),
            home=str(folder / "home"),
            tmp=str(folder / "tmp"),
            agent=spec.root.mounts.get(layout.AGENT, layout.AGENT),
            adapter=spec.root.mounts.get(layout.ADAPTER, layout.ADAPTER),
            servers=spec.root.mounts.get(layout.SERVERS, layout.SERVERS),
            gateway_port=ports["gateway_port"],
            proxy_port=ports["proxy_port"],
            windows=os.name == "nt",
        )
        self.env: Mapping[str, str] = spec.root.env | self.places.variables()
        limits, places = spec.limits, self.places
        self._caps = {
            places.workspace: limits.workspace_mb,
            places.home: limits.scratch_mb,
            places.tmp: limits.scratch_mb,
        }

    def begin(self) -> None:
        for listener, dial in self._doors.values():
            self._stack.callback(GatewayPort(listener, dial).close)
        self._stack.callback(discard_tree, self._folder)
        for folder in self._caps:
            os.makedirs(folder)
        if modules := self._spec.root.mounts.get(layout.NODE_MODULES):
            (self._folder / "node_modules").symlink_to(modules)
        self._confinement = self._confine(self._folder, self.places)
        self._stack.callback(self._confinement.close)
        watcher = threading.Thread(target=self._watch, daemon=True)
        watcher.start()
        self._stack.callback(watcher.join)

    def _watch(self) -> None:
        while not self._ended.wait(LOOK_EVERY):
            self._look()

    def _look(self) -> None:
        is_full = any(_size(folder) > megabytes * MB for folder, megabytes in self._caps.items())
        with self._lock:
            if self._ended.is_set() or not self._confinement or not self._processes:
                return
            if limit := self._confinement.reached() or ("disk_limit" if is_full else None):
                self.exceeded = self.exceeded or limit
                self._confinement.kill()

    def _alive(self) -> Confinement:
        if self._ended.is_set() or not self._confinement:
            raise FaultError("sandbox", "the sandbox was closed")
        return self._confinement

    def _on_exit(self) -> None:
        self._look()
        self._alive()

    def spawn(self, command: Command) -> HostProcess:
        env, workspace = {**self.env, **command.env}, self.places.workspace
        name = command.argv[0]
        if not (
            program := shutil.which(os.path.join(workspace, name) if os.path.dirname(name) else name, path=env["PATH"])
        ):
            raise RefusedError(f"{name}: No such file or directory")
        with self._lock:
            try:
                started = self._alive().start([program, *command.argv[1:]], env, workspace)
            except OSError as error:
                raise RefusedError(f"{name}: {error.strerror}") from None
            self._processes.append(HostProcess(started, command, self._on_exit))
            return self._processes[-1]

    def put(self, folder: str, tree: Tree) -> None:
        self._alive()
        if sum(entry.size for entry in tree.values()) > self._caps.get(folder, self._spec.limits.scratch_mb) * MB:
            raise RefusedError("No space left on device")
        try:
            write_tree(tree, Path(folder))
        except OSError as error:
            if is_disk_full(error):
                raise
            raise RefusedError(f"{Path(error.filename).name}: {error.strerror}") from None

    def get(self, folder: str, known: Tree) -> Snapshot:
        """A command may have put a link in the folder's way. Nothing behind one is read."""
        self._alive()
        if Path(os.path.realpath(folder)) != Path(folder):
            return Snapshot({}, ["the folder was replaced by a link"])
        receiver, fields = Receiver(known), dict(files.listed(listing(known.items())))
        budget = self._spec.limits.workspace_mb * MB
        for frame in files.differences(os.fsencode(folder), fields, budget):
            receiver.take(*frame)
        return receiver.snapshot()

    def listen(self, port: int, dial: Dial) -> None:
        raise RefusedError(_NO_LOOPBACK)

    def connect(self, port: int) -> socket.socket:
        raise RefusedError(_NO_LOOPBACK)

    def kill(self) -> None:
        with self._lock:
            self._alive().kill()
            processes, self._processes = self._processes, []
        for process in processes:
            process.finish()

    def pause(self, is_paused: bool) -> None:
        raise RefusedError("this backend cannot pause its processes")

    def end(self) -> None:
        with self._lock:
            if not self._ended.is_set():
                self._ended.set()
                if self._confinement:
                    self._confinement.kill()

    def close(self) -> None:
        self.end()
        for process in self._processes:
            process.finish()
        self._stack.close()


def _size(folder: str) -> int:
    """What it takes on the disk, so a sparse file counts for what it really holds."""
    found, _ = files.walk(os.fsencode(folder), open_up=False)
    return sum(getattr(status, "st_blocks", status.st_size // 512) * 512 for _, status in found)
