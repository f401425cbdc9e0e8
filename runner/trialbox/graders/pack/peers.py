"""What a step talks to in lines: a program on its stdio, or a connection to one."""

import socket
from contextlib import suppress

from trialbox.core.background import in_thread
from trialbox.core.capture import Capture
from trialbox.core.errors import FaultError, RefusedError
from trialbox.core.sandbox import Command, Sandbox
from trialbox.core.tree import CHUNK
from trialbox.graders.pack.inbox import Inbox
from trialbox.graders.verdict import UnmetError, quoted

_KEPT = 1 << 16


class Running:
    def __init__(self, sandbox: Sandbox, command: str, env: dict[str, str]) -> None:
        self.inbox, self.stderr = Inbox(), Capture(_KEPT)
        self.port: int | None = None
        self.may_have_ended = False
        try:
            self.process = sandbox.spawn(Command(sandbox.places.shell(command), env, self.inbox, self.stderr))
        except RefusedError as error:
            raise UnmetError(f"it could not start: {error}") from None
        in_thread(self._watch)

    def _watch(self) -> None:
        with suppress(FaultError):  # `ending` raises it for whoever was waiting.
            self.process.wait()
        self.inbox.end()

    def write(self, data: bytes) -> None:
        self.process.write(data)

    def close(self) -> None:
        self.process.close_stdin()

    def ending(self) -> str:
        return f"it exited with {self.process.wait()}"

    def has_crashed(self) -> bool:
        return self.inbox.has_ended and not self.may_have_ended and self.process.wait() != 0

    def last_words(self) -> str:
        last = str(self.stderr).strip().rpartition("\n")[2]
        return f"; its stderr ends {quoted(last, 200)}" if last else ""


class Connection:
    def __init__(self, peer: socket.socket) -> None:
        self.inbox, self._socket = Inbox(), peer
        in_thread(self._read)

    def _read(self) -> None:
        with suppress(OSError), self._socket:
            while data := self._socket.recv(CHUNK):
                self.inbox(data)
        self.inbox.end()

    def write(self, data: bytes) -> None:
        with suppress(OSError):  # The next step that reads says that it is closed.
            self._socket.sendall(data)

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def ending(self) -> str:
        return "the connection was closed"

    def has_crashed(self) -> bool:
        return False

    def last_words(self) -> str:
        return ""


Peer = Running | Connection
