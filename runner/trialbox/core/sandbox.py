"""What every backend provides."""

import socket
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from trialbox.core.agent import Agent
from trialbox.core.environment import Packages
from trialbox.core.frozen import Frozen
from trialbox.core.layout import WORKSPACE, Places
from trialbox.core.limits import Exceeded, Limits
from trialbox.core.task import Task
from trialbox.core.tree import Tree

Sink = Callable[[bytes], None]
Dial = Callable[[], socket.socket]
Say = Callable[[str], None]
Role = Literal["agent", "grader"]
SEAL = ("network", "read-only root", "host files", "own user")
GUARANTEES = (*SEAL, "process tree", "time", "memory", "cpu", "processes", "disk")


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    """Laid over the environment's own variables. Nothing is inherited from the host."""
    stdout: Sink = lambda _: None
    stderr: Sink = lambda _: None


@dataclass(frozen=True)
class Snapshot:
    tree: Tree
    left_out: Sequence[str]
    """What could not be taken, each with the reason."""


class Process(Protocol):
    def write(self, data: bytes) -> None: ...

    def close_stdin(self) -> None: ...

    def wait(self, timeout: float | None = None) -> int:
        """The exit code, or 128 + N after signal N. Raises TimeoutError if it runs on, a fault if the sandbox dies."""


class Sandbox(Protocol):
    places: Places
    env: Mapping[str, str]
    """What every command is given."""

    @property
    def exceeded(self) -> Exceeded | None:
        """The limit that was reached, if any. Every process was then killed."""

    def spawn(self, command: Command) -> Process:
        """It starts in the workspace."""

    def put(self, folder: str, tree: Tree) -> None:
        """Write a tree into a folder that holds none of its files yet."""

    def get(self, folder: str, known: Tree) -> Snapshot:
        """Read a folder, once its processes are dead. Content that equals the known tree's is not sent again."""

    def listen(self, port: int, dial: Dial) -> None:
        """Have each connection to a port of its loopback answered from outside."""

    def connect(self, port: int) -> socket.socket:
        """To a port of its loopback. If nothing listens there, the connection ends at once."""

    def kill(self) -> None:
        """Return when every process in the sandbox is dead. Its files stay."""

    def pause(self, is_paused: bool) -> None:
        """Stop every process where it is, or let them go on. Only for a supervised `acp` or `jsonl` agent."""


class Root(Frozen):
    """A prepared file system. Only the backend that made it knows what the names stand for."""

    digest: str
    base: str
    mounts: dict[str, str]
    env: dict[str, str]
    workspace: str = WORKSPACE
    scratch: tuple[str, ...] = ()
    """Further writable folders, which start empty."""
    files: dict[str, Path] = {}
    """An archive of what the image has in each folder that a writable one hides."""
    users: dict[Role, str] = {}
    """With these, the whole system is writable, and commands run as the user for their sandbox's role."""


@dataclass(frozen=True)
class SandboxSpec:
    root: Root
    limits: Limits = field(default_factory=Limits)
    dial: Dial | None = None
    """Answers each connection to the gateway's port on the sandbox's loopback."""
    proxy: Dial | None = None
    """And to the proxy's."""
    role: Role = "agent"


class Isolation(Frozen):
    backend: str
    version: str
    machine: str
    cpus: int
    memory_mb: int
    enforced: tuple[str, ...]
    not_enforced: tuple[str, ...]

    @classmethod
    def without(cls, lacking: Collection[str], **facts: Any) -> "Isolation":
        """Each guarantee is in one list or the other, so none is left implied."""
        enforced = tuple(name for name in GUARANTEES if name not in lacking)
        return cls(enforced=enforced, not_enforced=tuple(name for name in GUARANTEES if name in lacking), **facts)


class Backend(Protocol):
    def probe(self) -> Isolation:
        """Raise an InputError with the fix if this machine cannot run the backend."""

    def prepare(self, task: Task | None, agent: Agent | None, say: Say, servers: Packages | None = None) -> Root:
        """Build what is missing for a task's environment (else the default), an agent and its MCP servers, if any."""

    def open(self, spec: SandboxSpec) -> AbstractContextManager[Sandbox]: ...

    def close(self) -> None:
        """End every open sandbox, refuse new ones, and return when nothing is left."""

    def sweep(self) -> int:
        """Remove the sandboxes of runners that have died, and say how many. This and `clear` need no `probe`."""

    def clear(self) -> str:
        """Remove what it has prepared, and say what was done, if anything."""
