"""The sandbox that every backend with a keeper hands out."""

import itertools
import socket
from collections.abc import Mapping
from concurrent.futures import Future

from trialbox.core import layout
from trialbox.core.errors import FaultError
from trialbox.core.limits import MB, Exceeded
from trialbox.core.sandbox import Command, Dial, SandboxSpec, Snapshot
from trialbox.core.tree import FOLDER, Tree
from trialbox.sandbox.keeper import frames
from trialbox.sandbox.link import Link, Pipe
from trialbox.sandbox.parcels import put_frames
from trialbox.sandbox.relay import Relay
from trialbox.sandbox.transfer import Receiver, data_frames, encode, known_frames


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
    def __init__(self, pipe: Pipe, spec: SandboxSpec) -> None:
        self._link, self._spec = Link(pipe), spec
        self._relay = Relay(self._link)
        self._link.on_open = self._relay.answer
        self.places = layout.Places(workspace=spec.root.workspace)
        self.env: Mapping[str, str] = spec.root.env | self.places.variables()

    def begin(self) -> None:
        doors = {self.places.gateway_port: self._spec.dial, self.places.proxy_port: self._spec.proxy}
        for port, dial in doors.items():
            if dial:
                self.listen(port, dial)
        if layout.LOGS in self._spec.root.scratch or self._spec.root.users:
            self.put(layout.LOGS, dict.fromkeys(("agent", "artifacts", "verifier"), FOLDER))

    def listen(self, port: int, dial: Dial) -> None:
        self._relay.dials.setdefault(port, dial)
        self._link.request(frames.LISTEN, self._link.new_channel(), b"%d" % port)

    def connect(self, port: int) -> socket.socket:
        return self._relay.connect(port)

    @property
    def exceeded(self) -> Exceeded | None:
        return self._link.exceeded

    def spawn(self, command: Command) -> KeptProcess:
        env = {**self.env, **command.env}
        fields = [self.places.workspace, str(len(command.argv)), *command.argv, *map("=".join, env.items())]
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
        self._link.request(frames.PUT, channel, after=itertools.chain([start], put_frames(channel, tree)))

    def get(self, folder: str, known: Tree) -> Snapshot:
        channel, receiver = self._link.new_channel(), Receiver(known)
        self._link.handlers[channel] = receiver.take
        limits = self._spec.limits  # What is taken must fit when it is put back, and a home with room to spare.
        budget = b"%d" % (limits.scratch_mb * MB * 0.9 if folder == self.places.home else limits.workspace_mb * MB)
        self._link.request(frames.GET, channel, encode(folder), budget, after=known_frames(channel, known))
        del self._link.handlers[channel]
        return receiver.snapshot()

    def kill(self) -> None:
        self._link.request(frames.KILL, self._link.new_channel())

    def pause(self, is_paused: bool) -> None:
        self._link.request(frames.PAUSE, self._link.new_channel(), b"%d" % is_paused)

    def end(self) -> None:
        self._link.end()

    def close(self) -> None:
        self._link.close()
        self._relay.close()
