"""The attached connection, which one thread reads while others write."""

import io
import select
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any


class Duplex(io.RawIOBase):
    """The SDK gives a socket's file, a TLS socket or a named pipe, by the kind of engine."""

    def __init__(self, attached: Any) -> None:
        self._attached = attached  # It keeps the connection open.
        self._socket = getattr(attached, "_sock", attached)
        self._is_tls = isinstance(self._socket, ssl.SSLSocket)
        self._socket.settimeout(0 if self._is_tls else None)
        self._turn = threading.Lock()

    def _in_turn(self, operation: Callable[[Any], int], argument: Any) -> int:
        """A TLS connection breaks if two threads use it at once. Each waits for it outside the lock."""
        while True:
            try:
                with self._turn:
                    return operation(argument)
            except ssl.SSLWantReadError:
                select.select([self._socket], [], [], 0.05)
            except ssl.SSLWantWriteError:
                select.select([], [self._socket], [], 0.05)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._in_turn(self._socket.recv_into, buffer) if self._is_tls else self._socket.recv_into(buffer)

    def send(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self._in_turn(self._socket.send, rest) if self._is_tls else self._socket.send(rest) :]

    def end(self) -> None:
        with suppress(OSError, RuntimeError):
            # A TLS socket's own method would let later writes out unencrypted.
            (socket.socket if self._is_tls else type(self._socket)).shutdown(self._socket, socket.SHUT_RDWR)

    def close(self) -> None:
        super().close()
        # The HTTP response goes first. Python 3.13 complains if it finds its file already closed.
        for part in (getattr(self._attached, "_response", self._attached), self._attached, self._socket):
            with suppress(OSError, RuntimeError):
                part.close()
