"""One trial's use of a model. Everything here runs on the gateway's loop."""

import asyncio
import hmac
import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from aiohttp import web

from trialbox.gateway.ledger import CUT_OFF, Account, Ledger
from trialbox.gateway.meter import Meter
from trialbox.gateway.reply import JSON, UNREACHABLE, UpstreamError
from trialbox.gateway.screen import screen
from trialbox.gateway.serving import MAX_REQUEST, refusal, relay_reply, server_for
from trialbox.gateway.upstream import Upstream
from trialbox.gateway.wires import MESSAGES, WIRES, Json, Wire

MAX_IN_FLIGHT = 8
_PATHS = {f"/v1{wire.path}": wire for wire in WIRES.values()}
_COUNT_TOKENS = "/v1/messages/count_tokens"


class Lease:
    def __init__(
        self, upstream: Upstream, max_steps: int | None, on_limit: Callable[[], object], log: Callable[[bytes], None]
    ) -> None:
        self.token = "trial-" + secrets.token_hex(16)
        self.server = server_for(self._handle)
        self._upstream, self._max_steps, self._on_limit = upstream, max_steps, on_limit
        self._ledger = Ledger(upstream, log)
        self._steps, self._held, self._revoked = 0, 0, False
        self._calls: set[asyncio.Task[web.StreamResponse]] = set()
        self._room = asyncio.Semaphore(MAX_IN_FLIGHT)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        given = (request.headers.get("authorization", "").removeprefix("Bearer "), request.headers.get("x-api-key", ""))
        if self._revoked or not any(hmac.compare_digest(ascii(key), ascii(self.token)) for key in given):
            return refusal(401, "this is not the token of a running trial")
        if (request.method, request.path) == ("GET", "/v1/models"):
            return web.json_response({"object": "list", "data": [{"id": self._upstream.route.name, "object": "model"}]})
        wire = MESSAGES if request.path == _COUNT_TOKENS else _PATHS.get(request.path)
        if not wire or request.method != "POST":
            return refusal(404, f"the gateway serves POST on {', '.join(_PATHS)}")
        # Every body is read as it comes, also while its call must wait. So their sum needs a bound.
        size = request.content_length or MAX_REQUEST // 4
        if size > MAX_REQUEST:
            return refusal(413, f"a request may have {MAX_REQUEST} bytes")
        if self._held + size > 2 * MAX_REQUEST:
            return refusal(429, "too many large requests at once")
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
            return refusal(400, "the request's body is not a JSON object")
        if self._revoked:
            return refusal(401, "the trial has ended")
        if request.path == _COUNT_TOKENS:
            return await self._count_tokens(request, body, len(raw))
        if self._max_steps and self._steps >= self._max_steps:
            self._on_limit()
            return refusal(402, f"the trial has made its {self._max_steps} model calls")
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
                return web.Response(body=await reply.read(), content_type=JSON)
        return web.json_response({"input_tokens": size // 4})

    async def _call(self, request: web.BaseRequest, wire: Wire, body: Json, removed: list[str]) -> web.StreamResponse:
        response, meter, started = web.StreamResponse(), Meter(), time.monotonic()
        error: UpstreamError | None = CUT_OFF
        try:
            reply = await self._upstream.call(wire, body, request.headers, meter)
            await relay_reply(reply, request, response, self._upstream.redact.answer)
            error = None
        except UpstreamError as failure:
            error = failure
            if not response.prepared:
                return self._relay_error(error)
            if error.status == UNREACHABLE and request.transport:
                request.transport.abort()
        finally:
            usage, seconds = meter.usage, round(time.monotonic() - started, 4)
            self._steps -= not usage.calls
            record = {"protocol": wire.name, "translated": not self._upstream.passes(wire), "seconds": seconds}
            self._ledger.enter(record, removed, usage, error)
        return response

    def _relay_error(self, error: UpstreamError) -> web.Response:
        """Agents read the provider's own words, to learn that the context is full, for one."""
        text = self._upstream.describe(error)
        if text.lstrip().startswith("{"):
            return web.Response(status=error.status, text=text, content_type=JSON)
        return refusal(error.status, text)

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
        return await self._ledger.close()
