"""Joins connections inside a sandbox to sockets of the runner: the gateway's, the proxy's or another sandbox's."""

import socket
import threading
from contextlib import suppress
from itertools import count
from queue import SimpleQueue

from trialbox.core.background import in_thread
from trialbox.core.sandbox import Dial
from trialbox.sandbox.keeper import frames
from trialbox.sandbox.link import Link

MAX_WAITING = 1 << 27


class Relay:
    """The pipe's reader never waits for a peer. While it did, Podman would carry nothing the other way either."""

    def __init__(self, link: Link) -> None:
        self._link, self._inward = link, count(frames.FIRST_INWARD)
        self._waiting, self._lock, self._is_closed = 0, threading.Lock(), False
        self._ours: set[socket.socket] = set()
        self.dials: dict[int, Dial] = {}

    def _count(self, change: int) -> int:
        with self._lock:
            self._waiting += change
            return self._waiting

    def answer(self, channel: int, port: int) -> None:
        self._carry(channel, self.dials[port]())

    def connect(self, port: int) -> socket.socket:
        (ours, theirs), channel = socket.socketpair(), next(self._inward)
        with self._lock:
            self._ours.add(ours)
            if self._is_closed:
                _hang_up(ours)
        self._carry(channel, ours)
        self._link.send(frames.pack(frames.CONNECT, channel, b"%d" % port))
        return theirs

    def close(self) -> None:
        """Whoever connected would otherwise wait for ever."""
        with self._lock:
            self._is_closed = True
            for ours in self._ours:
                _hang_up(ours)

    def _carry(self, channel: int, peer: socket.socket) -> None:
        queue = SimpleQueue[bytes]()

        def take(_kind: int, data: bytes) -> None:
            if self._count(len(data)) > MAX_WAITING:
                _hang_up(peer)
            queue.put(data)

        def to_peer() -> None:
            while data := queue.get():
                with suppress(OSError):  # The peer has hung up, which the other direction reports.
                    peer.sendall(data)
                self._count(-len(data))
            with suppress(OSError):
                peer.shutdown(socket.SHUT_WR)

        def to_sandbox() -> None:
            with peer:
                with suppress(OSError):
                    while data := peer.recv(frames.CHUNK):
                        self._link.send(frames.pack(frames.DATA, channel, data))
                self._link.handlers.pop(channel, None)
                queue.put(b"")
                self._link.send(frames.pack(frames.DATA, channel))
                upward.join()
                with self._lock:
                    self._ours.discard(peer)

        self._link.handlers[channel] = take
        upward = in_thread(to_peer)
        in_thread(to_sandbox)


def _hang_up(peer: socket.socket) -> None:
    with suppress(OSError):
        peer.shutdown(socket.SHUT_RDWR)
