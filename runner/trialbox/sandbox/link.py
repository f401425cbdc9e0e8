"""The runner's end of the keeper's pipe: requests out, frames in."""

import itertools
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Protocol, cast

from trialbox.core.errors import FaultError, OutOfMemoryError, RefusedError, SandboxDiedError
from trialbox.core.limits import Exceeded
from trialbox.sandbox.keeper import frames

Handler = Callable[[int, bytes], None]
PATIENCE = 120
"""Seconds that the keeper may take over one request."""


class Pipe(Protocol):
    """What a backend gives: the stdin and stdout of a started keeper."""

    def send(self, data: bytes) -> None: ...

    def receive(self) -> bytes:
        """The next bytes, or none when the keeper has ended."""

    def explain(self) -> str:
        """Why the keeper ended. Raises OutOfMemoryError if that is why."""

    def end(self) -> None:
        """End the sandbox now. Safe from any thread, at any time, more than once."""

    def release(self) -> None:
        """Free what is left once nothing reads or writes."""


class Link:
    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe
        self._sending = threading.Lock()
        self._channels = itertools.count(0, 3)
        self._answers: dict[int, Future[None]] = {}
        self._death: Future[None] = Future()
        self._closed = self._has_answered = False
        self.exceeded: Exceeded | None = None
        self.handlers: dict[int, Handler] = {}
        self.on_open: Callable[[int, int], None] = lambda *_: None
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def new_channel(self) -> int:
        """The first of three."""
        return next(self._channels)

    def send(self, data: bytes) -> None:
        """Sending to a dead keeper is no error: whoever waits for an answer learns why it died."""
        with self._sending:
            try:
                if not self._closed:
                    self._pipe.send(data)
            except OSError:
                self._pipe.end()

    def send_all(self, pieces: Iterable[bytes]) -> None:
        batch = bytearray()
        for piece in pieces:
            batch += piece
            if len(batch) >= frames.CHUNK:
                self.send(bytes(batch))
                batch.clear()
        self.send(bytes(batch))

    def expect(self, future: Future[None] | Future[int]) -> None:
        """Make a future fail if the sandbox dies first."""
        self._death.add_done_callback(lambda death: future.done() or future.set_exception(death.exception()))

    def request(self, kind: int, channel: int, *fields: bytes, after: Iterable[bytes] = ()) -> None:
        answer = self._answers[channel] = Future[None]()
        self.expect(answer)
        self.send_all(itertools.chain(after, [frames.pack(kind, channel, frames.join(*fields))]))
        try:
            answer.result(PATIENCE)
        except TimeoutError:
            self._pipe.end()
            raise SandboxDiedError(f"the sandbox did not answer for {PATIENCE} s") from None

    def _read(self) -> None:
        unpacker = frames.Unpacker()
        try:
            while data := self._pipe.receive():
                self._has_answered = True
                try:
                    for frame in unpacker.feed(data):
                        self._dispatch(*frame)
                except (ValueError, LookupError) as error:
                    raise SandboxDiedError(f"the sandbox sent what its keeper does not: {data[:80]!r}") from error
            if self._closed:
                raise FaultError("sandbox", "the sandbox was closed")
            if self.exceeded == "memory_limit":
                raise OutOfMemoryError
            raise SandboxDiedError(self._pipe.explain(), may_pass=not self._has_answered)
        except Exception as error:
            self._pipe.end()
            self._death.set_exception(error)

    def _dispatch(self, kind: int, channel: int, payload: bytes) -> None:
        if kind == frames.DONE:
            self._answers.pop(channel).set_result(None)
        elif kind == frames.FAILED:
            self._answers.pop(channel).set_exception(RefusedError(payload.decode(errors="replace")))
        elif kind == frames.LIMIT:
            self.exceeded = self.exceeded or cast(Exceeded, payload.decode())
        elif kind == frames.OPEN:
            self.on_open(channel, int(payload))
        elif handler := self.handlers.get(channel):
            handler(kind, payload)

    def end(self) -> None:
        self._closed = True
        self._pipe.end()

    def close(self) -> None:
        self.end()
        self._reader.join()
        self.handlers.clear()  # They hold commands' output, and are in cycles that are seldom collected.
        with self._sending:
            self._pipe.release()
