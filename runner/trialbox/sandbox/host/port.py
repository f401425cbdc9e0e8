"""The gateway on a loopback port of the host. Any local process can connect, so the trial's token is what guards it."""

import socket
import threading
from contextlib import suppress

from trialbox.core.background import in_thread
from trialbox.core.sandbox import Dial
from trialbox.core.tree import CHUNK

MAX_CONNECTIONS = 256


class GatewayPort:
    def __init__(self, listener: socket.socket, dial: Dial) -> None:
        self._listener, self._dial, self._closed = listener, dial, False
        self._room = threading.Semaphore(MAX_CONNECTIONS)
        self._accepting = in_thread(self._accept)

    def _accept(self) -> None:
        while True:
            client = self._listener.accept()[0]
            if not self._closed and self._room.acquire(blocking=False):
                in_thread(self._join, client)
                continue
            client.close()
            if self._closed:
                return

    def _join(self, client: socket.socket) -> None:
        with client, self._dial() as gateway:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            join(client, gateway)
        self._room.release()

    def close(self) -> None:
        """Closing a socket does not wake the thread that waits on it, but a last connection does."""
        self._closed = True
        with self._listener, suppress(OSError), socket.create_connection(self._listener.getsockname()):
            self._accepting.join()


def join(client: socket.socket, server: socket.socket) -> None:
    """Returns when both have ended."""
    upward = in_thread(_copy, client, server)
    _copy(server, client)
    upward.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(CHUNK):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
