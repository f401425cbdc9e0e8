"""The sandbox that every backend with a keeper hands out."""

import itertools
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial

from trialbox.core import layout
from trialbox.core.errors import FaultError
from trialbox.core.limits import MB
from trialbox.core.sandbox import Command, Sandbox, SandboxSpec, Snapshot
from trialbox.core.tree import Tree
from trialbox.sandbox.keeper import frames
from trialbox.sandbox.link import Link, Pipe
from trialbox.sandbox.relay import relay
from trialbox.sandbox.transfer import Receiver, data_frames, encode, entry_frames

_ENV = {"HOME": layout.HOME, "TMPDIR": layout.TMP, "USER": "agent", "LANG": "C.UTF-8", "TERM": "dumb"}


class KeptProcess:
    def __init__(self, link: Link, channel: int) -> None:
        self._link, self._channel = link, channel
        self._code: Future[int] = Future()
        link.handlers[channel] = lambda _, code: self._code.set_result(int(code))
        link.expect(self._code)

    def write(self, data: bytes) -> None:
        self._link.send_all(data_frames(self._channel, data))

    def close_stdin(self) -> None:
        self._link.send(frames.pack(frames.DATA, self._channel))

    def wait(self, timeout: float | None = None) -> int:
        return self._code.result(timeout)


class KeptSandbox:
    def __init__(self, link: Link, spec: SandboxSpec) -> None:
        self._link, self._spec = link, spec
        if spec.dial:
            link.on_open = partial(relay, link, spec.dial)
            link.request(frames.LISTEN, link.new_channel(), b"%d" % layout.GATEWAY_PORT)

    def spawn(self, command: Command) -> KeptProcess:
        env = {**self._spec.root.env, **_ENV, **command.env}
        fields = [command.cwd, str(len(command.argv)), *command.argv, *map("=".join, env.items())]
        if any("\0" in field for field in fields):
            raise FaultError("runner", "a command or variable holds a NUL character")
        channel = self._link.new_channel()
        process = KeptProcess(self._link, channel)
        self._link.handlers[channel + 1] = lambda _, data: command.stdout(data)
        self._link.handlers[channel + 2] = lambda _, data: command.stderr(data)
        self._link.request(frames.SPAWN, channel, *map(encode, fields))
        return process

    def put(self, folder: str, tree: Tree) -> None:
        channel = self._link.new_channel()
        start = frames.pack(frames.FOLDER, channel, encode(folder))
        self._link.request(frames.PUT, channel, after=itertools.chain([start], entry_frames(channel, tree, True)))

    def get(self, folder: str, known: Tree) -> Snapshot:
        channel, receiver = self._link.new_channel(), Receiver(known)
        self._link.handlers[channel] = receiver.take
        budget = b"%d" % (self._spec.limits.workspace_mb * MB)
        self._link.request(frames.GET, channel, encode(folder), budget, after=entry_frames(channel, known, False))
        del self._link.handlers[channel]
        return receiver.snapshot()

    def kill(self) -> None:
        self._link.request(frames.KILL, self._link.new_channel())


class Fleet:
    """A backend's open sandboxes."""

    def __init__(self, start: Callable[[SandboxSpec], Pipe]) -> None:
        self._start = start
        self._links: set[Link] = set()
        self._lock = threading.Lock()
        self._closed = False

    @contextmanager
    def open(self, spec: SandboxSpec) -> Iterator[Sandbox]:
        link = Link(self._start(spec))
        try:
            with self._lock:
                if self._closed:
                    raise FaultError("runner", "the run was stopped")
                self._links.add(link)
            yield KeptSandbox(link, spec)
        finally:
            with self._lock:
                self._links.discard(link)
            link.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for link in self._links:
                link.end()
