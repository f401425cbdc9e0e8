"""One trial's use of a model. Everything here runs on the gateway's loop."""

import asyncio
import hmac
import json
import logging
import secrets
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass

from aiohttp import web
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from trialbox.core.results import Usage
from trialbox.gateway.meter import Meter
from trialbox.gateway.reply import EVENTS, JSON, OUTAGES, Reply, UpstreamError
from trialbox.gateway.screen import screen
from trialbox.gateway.upstream import Upstream
from trialbox.gateway.wires import MESSAGES, WIRES, Json, Wire, error_body

MAX_REQUEST = 1 << 26
MAX_IN_FLIGHT = 8
ATTEMPTS = 4
_PATHS = {f"/v1{wire.path}": wire for wire in WIRES.values()}
_COUNT_TOKENS = "/v1/messages/count_tokens"
_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)
"""An agent's malformed HTTP is not the user's concern."""


@dataclass(frozen=True)
class Account:
    usage: Usage
    flags: tuple[str, ...]
    outage: str | None
    """Why the provider, and not the agent, is to blame for the last call."""


class Lease:
    def __init__(
        self, upstream: Upstream, max_steps: int | None, on_limit: Callable[[], None], log: Callable[[bytes], None]
    ) -> None:
        self.token = "trial-" + secrets.token_hex(16)
        self.server = web.Server(self._handle, access_log=None, logger=_SILENT, lingering_time=0)
        self._upstream, self._max_steps, self._on_limit, self._log = upstream, max_steps, on_limit, log
        self._usage, self._steps, self._held, self._revoked = Usage(), 0, 0, False
        self._flags: dict[str, None] = {}
        self._failure: UpstreamError | None = None
        self._calls: set[asyncio.Task[web.StreamResponse]] = set()
        self._room = asyncio.Semaphore(MAX_IN_FLIGHT)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        given = (request.headers.get("authorization", "").removeprefix("Bearer "), request.headers.get("x-api-key", ""))
        if self._revoked or not any(hmac.compare_digest(ascii(key), ascii(self.token)) for key in given):
            return _refusal(401, "this is not the token of a running trial")
        if (request.method, request.path) == ("GET", "/v1/models"):
            return web.json_response({"object": "list", "data": [{"id": self._upstream.route.name, "object": "model"}]})
        wire = MESSAGES if request.path == _COUNT_TOKENS else _PATHS.get(request.path)
        if not wire or request.method != "POST":
            return _refusal(404, f"the gateway serves POST on {', '.join(_PATHS)}")
        # Every body is read at once, or it would hold up the sandbox's one pipe. So their sum needs a bound.
        size = request.content_length or MAX_REQUEST // 4
        if size > MAX_REQUEST:
            return _refusal(413, f"a request may have {MAX_REQUEST} bytes")
        if self._held + size > 2 * MAX_REQUEST:
            return _refusal(429, "too many large requests at once")
        self._held += size
        try:
            raw = await request.clone(client_max_size=size + 1).read()
            async with self._room:
                return await self._admit(request, wire, raw)
        finally:
            self._held -= size

    async def _admit(self, request: web.BaseRequest, wire: Wire, raw: bytes) -> web.StreamResponse:
        try:
            body, removed = screen(wire, json.loads(raw), self._upstream.passes(wire))
        except (ValueError, AttributeError, RecursionError):
            return _refusal(400, "the request's body is not a JSON object")
        if self._revoked:
            return _refusal(401, "the trial has ended")
        if request.path == _COUNT_TOKENS:
            return await self._count_tokens(request, body, len(raw))
        if self._max_steps and self._steps >= self._max_steps:
            self._on_limit()
            return _refusal(402, f"the trial has made its {self._max_steps} model calls")
        self._steps += 1
        # A task of its own: the call is read to its end and counted even if the agent hangs up.
        call = asyncio.create_task(self._call(request, wire, body, removed))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        return await asyncio.shield(call)

    async def _count_tokens(self, request: web.BaseRequest, body: Json, size: int) -> web.Response:
        """It is no model call. An upstream that cannot count gets a guess of four bytes a token."""
        with suppress(UpstreamError):
            if self._upstream.passes(MESSAGES):
                reply = await self._upstream.send(_COUNT_TOKENS.removeprefix("/v1"), body, request.headers)
                return web.Response(body=b"".join([chunk async for chunk in reply.chunks]), content_type=JSON)
        return web.json_response({"input_tokens": size // 4})

    async def _call(self, request: web.BaseRequest, wire: Wire, body: Json, removed: list[str]) -> web.StreamResponse:
        record: Json = {"protocol": wire.name, "translated": not self._upstream.passes(wire), "removed": removed[:50]}
        for note in removed:
            if not note.startswith("field") and len(self._flags) < 20:
                self._flags[f"removed from a request: {note!r}"] = None
        started = time.monotonic()
        try:
            async for attempt in AsyncRetrying(
                retry=retry_if_exception(_may_pass), stop=stop_after_attempt(ATTEMPTS), wait=self._pause, reraise=True
            ):
                with attempt:
                    reply = await self._upstream.call(wire, body, request.headers)
            self._failure = None
            return await self._forward(request, wire, reply, record)
        except UpstreamError as error:
            self._failure, self._steps = error, self._steps - 1
            record |= {"status": error.status, "error": self._describe(error)[:1000]}
            return self._relay_error(error)
        finally:
            record |= {"seconds": round(time.monotonic() - started, 4), "scripted": self._upstream.route.scripted}
            self._log(json.dumps(record).encode() + b"\n")

    def _pause(self, state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        assert isinstance(error, UpstreamError)
        self._failure = error
        with suppress(ValueError):
            return min(60.0, max(0.0, float(error.retry_after or "")))
        return 0.25 * 2.0**state.attempt_number

    async def _forward(self, request: web.BaseRequest, wire: Wire, reply: Reply, record: Json) -> web.StreamResponse:
        response = web.StreamResponse(headers={"content-type": EVENTS if reply.streamed else JSON})
        meter = Meter(wire, reply.streamed)
        try:
            with suppress(ConnectionError):
                await response.prepare(request)
            async with aclosing(reply.chunks) as chunks:
                async for chunk in chunks:
                    meter.feed(chunk)
                    with suppress(ConnectionError):
                        await response.write(self._upstream.redact_stream(chunk))
        except UpstreamError as error:
            self._failure = error
            if request.transport:
                request.transport.abort()
        finally:
            usage = meter.finish()
            self._usage += usage
            record |= {"status": 200, **usage.model_dump(exclude={"calls"})}
            if not meter.reported:
                self._flags["a model call reported no token counts"] = None
        if meter.error:
            busy = "overloaded" in meter.error or "rate_limit" in meter.error
            self._failure = UpstreamError(529 if busy else 500, meter.error)
        return response

    def _describe(self, error: UpstreamError) -> str:
        """A refusal of the key may quote part of it, which redaction would miss."""
        return "the provider refused the key" if error.status == 401 else self._upstream.redact(str(error))

    def _relay_error(self, error: UpstreamError) -> web.Response:
        """Agents read the provider's own words, to learn that the context is full, for one."""
        text = self._describe(error)
        if text.lstrip().startswith("{"):
            return web.Response(status=error.status, text=text, content_type=JSON)
        return _refusal(error.status, text)

    def revoke(self) -> None:
        self._revoked = True
        for connection in self.server.connections:
            if connection.transport:
                connection.transport.abort()

    async def settle(self) -> Account:
        self.revoke()
        if self._calls:
            _, unanswered = await asyncio.wait(self._calls, timeout=1)  # The counts come last, after the answer.
            for call in unanswered:
                call.cancel()
            await asyncio.gather(*unanswered, return_exceptions=True)
            if unanswered and not self._usage.calls and not self._failure:
                self._failure = UpstreamError(500, "no answer before the trial ended")
        return Account(self._usage, tuple(self._flags), await self._outage())

    async def _outage(self) -> str | None:
        """An agent can provoke most errors. If a plain call still works, the last one failed by the agent's doing."""
        if not (failure := self._failure):
            return None
        with suppress(UpstreamError):
            if failure.status not in OUTAGES:
                await self._upstream.ping()
                return None
        return f"the model's last call failed ({failure.status}): {' '.join(self._describe(failure).split())[:300]}"


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, UpstreamError) and (error.status in OUTAGES or error.status >= 500)


def _refusal(status: int, message: str) -> web.Response:
    return web.json_response(error_body(message), status=status)
