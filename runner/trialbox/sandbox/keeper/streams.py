"""Carries the bytes of pipes and connections to and from the runner, never blocking on a command."""

import os
import select

from . import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_UNREAD = 1 << 26
PIPE_CAPACITY = 1 << 20


class Streams:
    """While the runner is behind with its reading, commands wait and the runner's own requests still get through."""

    def __init__(self) -> None:
        self._everything, self._when_behind = select.poll(), select.poll()
        self._when_behind.register(1, select.POLLOUT)
        os.set_blocking(1, False)
        self._handlers: dict[int, tuple[Callable[[], object], list[select.poll]]] = {}
        self._unsent = bytearray()
        self._sources: dict[int, int] = {}
        self._sinks: dict[int, tuple[int, bytearray]] = {}
        self._ending: set[int] = set()

    def __len__(self) -> int:
        return len(self._sinks)

    def send(self, kind: int, channel: int, payload: bytes = b"") -> None:
        self._unsent += frames.pack(kind, channel, payload)

    def catch_up(self) -> None:
        """Wait until little is left to send."""
        while len(self._unsent) > frames.CHUNK:
            select.select([], [1], [])
            self._flush()

    def _flush(self) -> None:
        try:
            while self._unsent:
                del self._unsent[: os.write(1, self._unsent)]
        except BlockingIOError:
            pass

    def watch(self, fd: int, handler: "Callable[[], object]", event: int = select.POLLIN, urgent: bool = True) -> None:
        polls = [self._everything, self._when_behind] if urgent else [self._everything]
        self._handlers[fd] = handler, polls
        for poll in polls:
            poll.register(fd, event)

    def _unwatch(self, fd: int) -> None:
        for poll in self._handlers.pop(fd)[1] if fd in self._handlers else ():
            poll.unregister(fd)

    def turn(self, milliseconds: int | None) -> None:
        self._flush()
        for fd, _ in (self._when_behind if self._unsent else self._everything).poll(milliseconds):
            if fd in self._handlers:
                self._handlers[fd][0]()

    def add_source(self, channel: int, fd: int) -> None:
        os.set_blocking(fd, False)
        self._sources[channel] = fd
        self.watch(fd, lambda: self._read(channel), urgent=False)

    def add_sink(self, channel: int, fd: int) -> None:
        os.set_blocking(fd, False)
        self._sinks[channel] = fd, bytearray()

    def add_connection(self, channel: int, fd: int) -> None:
        self.add_sink(channel, os.dup(fd))
        self.add_source(channel, fd)

    def drain(self) -> None:
        """Send what the pipes hold now, so that a command's output arrives before its exit code."""
        for channel in list(self._sources):
            self._read(channel, PIPE_CAPACITY)

    def _read(self, channel: int, size: int = frames.CHUNK) -> None:
        try:
            data = os.read(self._sources[channel], size)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if data:
            self.send(frames.DATA, channel, data)
        else:
            self._close_source(channel)

    def _close_source(self, channel: int) -> None:
        if channel in self._sources:
            self._unwatch(self._sources[channel])
            os.close(self._sources.pop(channel))
            self.send(frames.DATA, channel)

    def deliver(self, channel: int, data: bytes) -> None:
        if channel in self._sinks:
            self._sinks[channel][1].extend(data)
            if not data:
                self._ending.add(channel)
            self._write(channel)

    def _write(self, channel: int) -> None:
        fd, unread = self._sinks[channel]
        broken = len(unread) > MAX_UNREAD and channel >= frames.FIRST_CONNECTION
        try:
            del unread[: os.write(fd, unread)]
        except BlockingIOError:
            pass
        except OSError:
            broken = True
        if unread and not broken:
            self.watch(fd, lambda: self._write(channel), select.POLLOUT)
            return
        self._unwatch(fd)
        if broken or channel in self._ending:
            self._ending.discard(channel)
            os.close(self._sinks.pop(channel)[0])
            self._close_source(channel)
