"""Joins each connection that the keeper accepts to one that the gateway or the proxy answers."""

import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from queue import SimpleQueue

from trialbox.core.sandbox import Dial
from trialbox.sandbox.keeper import frames
from trialbox.sandbox.link import Link

MAX_WAITING = 1 << 27


class Relay:
    """The pipe's reader never waits for the gateway. While it did, Podman would carry nothing the other way either."""

    def __init__(self, link: Link, dials: Mapping[int, Dial]) -> None:
        self._link, self._dials = link, dials
        self._waiting, self._counting = 0, threading.Lock()

    def _count(self, change: int) -> int:
        with self._counting:
            self._waiting += change
            return self._waiting

    def connect(self, channel: int, port: int) -> None:
        gateway, queue = self._dials[port](), SimpleQueue[bytes]()

        def take(_kind: int, data: bytes) -> None:
            if self._count(len(data)) > MAX_WAITING:
                with suppress(OSError):
                    gateway.shutdown(socket.SHUT_RDWR)
            queue.put(data)

        def to_gateway() -> None:
            while data := queue.get():
                with suppress(OSError):  # The gateway has hung up, which the other direction reports.
                    gateway.sendall(data)
                self._count(-len(data))
            with suppress(OSError):
                gateway.shutdown(socket.SHUT_WR)

        def to_sandbox() -> None:
            with gateway:
                with suppress(OSError):
                    while data := gateway.recv(frames.CHUNK):
                        self._link.send(frames.pack(frames.DATA, channel, data))
                del self._link.handlers[channel]
                queue.put(b"")
                self._link.send(frames.pack(frames.DATA, channel))
                upward.join()

        self._link.handlers[channel] = take
        (upward := threading.Thread(target=to_gateway, daemon=True)).start()
        threading.Thread(target=to_sandbox, daemon=True).start()
