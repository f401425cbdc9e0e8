"""Serves the runner's requests. When the runner's pipe closes it exits, and the kernel ends the sandbox."""

import _signal  # type: ignore[import-not-found]
import os
import sys
import time

from . import files, frames
from .guard import guard
from .streams import Streams
from .watch import Watch
from .writing import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    import _socket

MAX_CONNECTIONS = 256
LOOK_EVERY_MS = 50


class Keeper:
    def __init__(self, watch: Watch) -> None:
        self._watch, self._next_look, self._is_busy = watch, 0.0, False
        self._streams = Streams()
        self._unpacker = frames.Unpacker()
        self._commands: dict[int, int] = {}
        self._writers: dict[int, Writer] = {}
        self._known: dict[int, dict[bytes, files.Fields]] = {}
        self._connection = frames.FIRST_CONNECTION
        self._requests = {
            frames.SPAWN: self._spawn,
            frames.LISTEN: self._listen,
            frames.KILL: self._kill,
            frames.PAUSE: self._pause,
            frames.PUT: self._put,
            frames.GET: self._get,
        }

    def serve(self) -> None:
        woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
        _signal.signal(_signal.SIGCHLD, lambda *_: None)
        _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)

        def on_child() -> None:
            os.read(woken, frames.CHUNK)
            self._reap(os.WNOHANG)

        self._streams.watch(woken, on_child)
        self._streams.watch(0, self._receive)
        while True:
            self._streams.turn(LOOK_EVERY_MS if self._is_busy else None)
            if self._is_busy and time.monotonic() >= self._next_look:
                self._look()

    def _look(self) -> None:
        if limit := self._watch.reached():
            self._streams.send(frames.LIMIT, 0, limit)
            self._kill(0, [])
        self._next_look = time.monotonic() + LOOK_EVERY_MS / 1000

    def _receive(self) -> None:
        data = os.read(0, frames.CHUNK)
        if not data:
            os._exit(0)
        for kind, channel, payload in self._unpacker.feed(data):
            if kind in self._requests:
                try:
                    self._requests[kind](channel, payload.split(b"\0"))
                except OSError as error:
                    name = os.fsencode(error.filename) + b": " if error.filename else b""
                    self._streams.send(frames.FAILED, channel, name + str(error.strerror).encode())
                except ValueError as error:  # An empty command, or a variable with no name.
                    self._streams.send(frames.FAILED, channel, str(error).encode())
                else:
                    self._streams.send(frames.DONE, channel)
            elif kind == frames.CONNECT:
                self._connect(channel, int(payload))
            elif kind == frames.FOLDER:
                self._writers[channel] = self._writer(payload)
            elif channel in self._writers:
                self._writers[channel].take(kind, payload)
            elif kind == frames.ENTRY:
                self._known.setdefault(channel, {}).update(files.listed(payload))
            else:
                self._streams.deliver(channel, payload)

    def _writer(self, folder: bytes) -> Writer:
        return Writer(folder)

    def _spawn(self, channel: int, fields: list[bytes]) -> None:
        count = int(fields[1])
        argv = fields[2 : 2 + count]
        env = dict(variable.split(b"=", 1) for variable in fields[2 + count :])
        os.chdir(fields[0] if os.path.isdir(fields[0]) else "/")
        os.putenv(b"PATH", env.get(b"PATH", b""))
        (stdin, feed), (out, stdout), (err, stderr) = os.pipe(), os.pipe(), os.pipe()
        self._streams.add_sink(channel, feed)
        self._streams.add_source(channel + 1, out)
        self._streams.add_source(channel + 2, err)
        theirs = stdin, stdout, stderr
        try:
            pid = os.posix_spawnp(
                argv[0],
                argv,
                env,
                file_actions=[(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in enumerate(theirs)],
                setsid=True,
                resetids=True,
                setsigdef=_signal.valid_signals(),
            )
        finally:
            for fd in theirs:
                os.close(fd)
        self._commands[pid] = channel
        self._is_busy, self._next_look = True, time.monotonic() + LOOK_EVERY_MS / 1000
        try:
            if self._watch.has_control_group:  # They share its processors. Busy commands must not delay the deadline.
                os.setpriority(os.PRIO_PGRP, pid, 19)
            # When memory runs out, the kernel should pick a command and not the keeper.
            with open(f"/proc/{pid}/oom_score_adj", "wb", buffering=0) as score:
                score.write(b"1000")
        except OSError:
            pass  # It has already ended.

    def _reap(self, options: int) -> None:
        try:
            while (ended := os.waitpid(-1, options))[0]:
                if ended[0] in self._commands:
                    code = os.waitstatus_to_exitcode(ended[1])
                    code = code if code >= 0 else 128 - code
                    if self._is_busy:
                        self._look()
                    self._streams.drain()
                    self._streams.send(frames.EXIT, self._commands.pop(ended[0]), b"%d" % code)
        except ChildProcessError:
            pass

    def _kill(self, _channel: int, _fields: list[bytes]) -> None:
        """Every process descends from this one, so when it has no child left, none is alive."""
        self._is_busy = False
        try:
            os.kill(-1, _signal.SIGKILL)
        except ProcessLookupError:
            return
        self._reap(0)
        self._streams.drain()

    def _pause(self, _channel: int, fields: list[bytes]) -> None:
        try:
            os.kill(-1, _signal.SIGSTOP if int(fields[0]) else _signal.SIGCONT)
        except ProcessLookupError:
            return

    def _listen(self, _channel: int, fields: list[bytes]) -> None:
        listener = _new_socket()
        listener.bind(("127.0.0.1", int(fields[0])))
        listener.listen(MAX_CONNECTIONS)

        def accept() -> None:
            try:
                fd = listener._accept()[0]  # type: ignore[attr-defined]
            except OSError:
                return
            if len(self._streams) >= MAX_CONNECTIONS:
                os.close(fd)
                return
            self._connection += 1
            self._streams.send(frames.OPEN, self._connection, fields[0])
            self._streams.add_connection(self._connection, fd)

        self._streams.watch(listener.fileno(), accept, urgent=False)

    def _connect(self, channel: int, port: int) -> None:
        try:
            client = _new_socket()
            client.connect_ex(("127.0.0.1", port))
            self._streams.add_connection(channel, client.detach())
        except OSError:
            self._streams.send(frames.DATA, channel)

    def _put(self, channel: int, _fields: list[bytes]) -> None:
        writer = self._writers.pop(channel)
        writer.close()
        if writer.error:
            raise writer.error

    def _get(self, channel: int, fields: list[bytes]) -> None:
        for kind, payload in files.differences(fields[0], self._known.pop(channel, {}), int(fields[1])):
            self._streams.send(kind, channel, payload)
            self._streams.catch_up()


def _new_socket() -> "_socket.socket":
    import _socket

    made = _socket.socket(_socket.AF_INET, _socket.SOCK_STREAM | _socket.SOCK_NONBLOCK)
    made.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
    return made


def main() -> None:
    process_cap, processes, memory = map(int, sys.argv[1:4])
    kind, keeper = sys.argv[4], Keeper
    if kind != "sealed":
        from .system import SystemKeeper

        keeper = SystemKeeper
    guard(process_cap, may_be_root=kind != "sealed", has_one_uid=kind == "one-uid")
    os.umask(0o022)
    keeper(Watch(processes, memory, sys.argv[5:])).serve()
