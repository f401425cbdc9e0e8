"""JSON-RPC 2.0 with an agent, a message a line, on its stdin and stdout."""

import json
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

from pydantic import ValidationError

from trialbox.core.agent import Launch, ProtocolError
from trialbox.core.background import in_background
from trialbox.core.documents import is_shallow
from trialbox.core.limits import MB
from trialbox.core.sandbox import Command, Sandbox

MAX_LINE, MAX_UNREAD, MAX_SENT = 16 * MB, 64 * MB, 1024 * MB
HALF_LINE_SECONDS, EXIT_SECONDS = 10, 3
_PROMISE = MAX_SENT // 100_000
"""What an answer that is still to come counts as, so that those are bounded too."""
NO_METHOD, BAD_PARAMETERS, FAILED = -32601, -32602, -32000
Method = Callable[[Any], Any]
"""The parameters to the result, or to a future of it."""


class MethodError(Exception):
    """What the agent asked for cannot be done. It is told why, and goes on."""


class Peer:
    """The sandbox's reader only queues what comes. All else happens in the caller's thread."""

    def __init__(self, sandbox: Sandbox, launch: Launch, methods: Mapping[str, Method]) -> None:
        self._launch, self._methods, self._ids = launch, methods, count(1)
        self._arrivals: SimpleQueue[bytes | Future[int]] = SimpleQueue()
        self._buffer, self._searched = bytearray(), 0
        self._received = self._taken = self._sent = 0
        self._exit: Future[int] | None = None
        self._writing = threading.Lock()
        self._process = sandbox.spawn(Command(launch.argv, launch.env, self._receive, launch.stderr))
        self._ending = in_background(self._process.wait)
        self._ending.add_done_callback(self._arrivals.put)

    def _receive(self, data: bytes) -> None:
        self._launch.stdout(data)
        if data and self._received - self._taken <= MAX_UNREAD:
            self._received += len(data)
            self._arrivals.put(data)
        elif data:
            self._received += MAX_SENT  # Something was dropped, so nothing after it can be read.

    def call(self, method: str, parameters: Mapping[str, Any]) -> Any:
        """Answers the agent's own requests while it waits for the result."""
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": parameters})
        while True:
            message = self._next(method)
            if "method" in message:
                self._serve(message)
            elif message.get("id") != number:
                raise ProtocolError(f"it answered {str(message.get('id'))[:40]!r}, and `{method}` had the id {number}")
            elif message.get("error") is not None:
                raise ProtocolError(f"it answered `{method}` with an error: {json.dumps(message['error'])[:300]}")
            else:
                return message.get("result")

    def notify(self, method: str) -> None:
        self._send({"method": method})

    def close(self) -> int:
        """An agent that has given its answer and stays is done all the same."""
        self._process.close_stdin()
        with suppress(TimeoutError):
            return self._ending.result(EXIT_SECONDS)
        return 0

    def _send(self, message: Mapping[str, Any]) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        with self._writing:
            self._sent += len(line)
            self._process.write(line)

    def _serve(self, request: Mapping[str, Any]) -> None:
        address, name = {"id": request["id"]} if "id" in request else None, str(request["method"])
        answer: dict[str, Any]
        try:
            if name in self._methods:
                answer = {"result": self._methods[name](request.get("params") or {})}
            else:
                message = f"there is no method {name[:80]!r}. Choose from: {', '.join(self._methods)}."
                answer = {"error": {"code": NO_METHOD, "message": message}}
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, item['loc'])) or 'params'}: {item['msg']}" for item in error.errors())
            answer = {"error": {"code": BAD_PARAMETERS, "message": "; ".join(problems)[:1000]}}
        except MethodError as error:
            answer = {"error": {"code": FAILED, "message": str(error)}}
        if address and isinstance(later := answer.get("result"), Future):
            self._sent += _PROMISE
            later.add_done_callback(
                lambda done: None if done.exception() else self._send({**address, "result": done.result()})
            )
        elif address:
            self._send({**address, **answer})

    def _next(self, awaited: str) -> dict[str, Any]:
        while True:
            line = self._line(awaited)
            with suppress(ValueError, RecursionError):
                message = json.loads(line.decode("utf-8-sig"))
                is_reply = isinstance(message, dict) and "id" in message and {"result", "error"} & message.keys()
                if is_reply or (isinstance(message, dict) and "method" in message):
                    number = message.get("id")
                    if not is_shallow(message) or isinstance(number, dict | list) or len(str(number)) > 200:
                        raise ProtocolError("a message is nested too deeply, or its id is no short text or number")
                    return dict(message)
            if b'"jsonrpc"' in line:  # The agent may be waiting for the answer to it.
                raise ProtocolError(f"a line is not one JSON-RPC message: {bytes(line[:80])!r}")
            if line.strip():
                self._launch.flag("lines on stdout that are not JSON-RPC were ignored")

    def _line(self, awaited: str) -> bytearray:
        while True:
            end = self._buffer.find(b"\n", self._searched)
            if (len(self._buffer) if end < 0 else end) > MAX_LINE:
                raise ProtocolError(f"it wrote a line of more than {MAX_LINE // MB} MB")
            if self._received - self._taken > MAX_UNREAD or self._sent > MAX_SENT:
                raise ProtocolError("it sent or asked for more than can be held")
            if end >= 0:
                line, self._searched = self._buffer[:end], 0
                del self._buffer[: end + 1]
                return line
            self._searched = len(self._buffer)
            if self._exit:
                half = f", after half a line: {bytes(self._buffer[:80])!r}" if self._buffer.strip() else ""
                raise ProtocolError(f"it ended without answering `{awaited}`{half}", self._exit.result())
            self._wait()

    def _wait(self) -> None:
        try:
            arrival = self._arrivals.get(timeout=HALF_LINE_SECONDS if self._buffer.startswith(b"{") else None)
        except Empty:
            raise ProtocolError(f"it wrote half a line, and no more for {HALF_LINE_SECONDS} s") from None
        if isinstance(arrival, bytes):
            self._taken += len(arrival)
            self._buffer += arrival
            return
        self._exit = arrival
        with suppress(ValueError, RecursionError):  # Its last message needs no newline.
            json.loads(self._buffer)
            self._buffer += b"\n"
