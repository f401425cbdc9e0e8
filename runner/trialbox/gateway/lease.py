"""One trial's use of a model. Everything here runs on the gateway's loop."""

import asyncio
import hmac
import json
import math
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from aiohttp import web

from trialbox.core.results import Stop
from trialbox.gateway.allowance import Allowance, LimitReachedError, most_of, within
from trialbox.gateway.events import Events
from trialbox.gateway.ledger import Account, Entry, Ledger
from trialbox.gateway.meter import guess_tokens
from trialbox.gateway.reply import JSON, UNREACHABLE, UpstreamError
from trialbox.gateway.screen import screen
from trialbox.gateway.serving import MAX_REQUEST, SERVED, Endpoint, refusal, relay_reply, server_for
from trialbox.gateway.upstream import Trace, Upstream
from trialbox.gateway.wires import GEMINI, Json, Wire
from trialbox.gateway.wires.base import count

MAX_IN_FLIGHT, MAX_VALUES = 8, 1_000_000


class Lease:
    def __init__(
        self,
        upstream: Upstream,
        allowances: Sequence[Allowance],
        on_limit: Callable[[Stop], object],
        log: Callable[[bytes], None],
    ) -> None:
        self.token = "trial-" + secrets.token_hex(16)
        self.server = server_for(self._handle)
        self._upstream, self._allowances, self._on_limit = upstream, allowances, on_limit
        self._ledger = Ledger(upstream, log)
        self._held, self._revoked = 0, False
        self._calls: set[asyncio.Task[web.StreamResponse]] = set()
        self._room = asyncio.Semaphore(MAX_IN_FLIGHT)

    def _is_ours(self, request: web.BaseRequest) -> bool:
        given = [request.headers.get(name, "") for name in ("authorization", "x-api-key", "x-goog-api-key")]
        keys = (key.removeprefix("Bearer ") for key in (*given, request.query.get("key", "")))
        return not self._revoked and any(hmac.compare_digest(ascii(key), ascii(self.token)) for key in keys)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if not self._is_ours(request):
            return refusal(401, "this is not the token of a running trial")
        if (request.method, request.path) == ("GET", "/v1/models"):
            return web.json_response({"object": "list", "data": [{"id": self._upstream.route.name, "object": "model"}]})
        if not (endpoint := Endpoint.of(request)):
            return refusal(404, f"the gateway serves POST on {SERVED}")
        # Every body is read as it comes, also while its call must wait. So their sum needs a bound.
        size = request.content_length or MAX_REQUEST // 4
        if size > MAX_REQUEST:
            return refusal(413, f"a request may have {MAX_REQUEST} bytes")
        if self._held + size > 2 * MAX_REQUEST:
            return refusal(429, "too many large requests at once")
        self._held += size
        try:
            raw = await request.clone(client_max_size=size + 1).read()
            if sum(map(raw.count, (b"{", b"[", b","))) > MAX_VALUES:  # Reading it would stall every trial's calls.
                return refusal(413, f"a request may have {MAX_VALUES} brackets and commas")
            # A task of its own: the call is read to its end and counted even if the agent hangs up.
            call = asyncio.create_task(self._admit(request, endpoint, raw))
            self._calls.add(call)
            call.add_done_callback(self._calls.discard)
            return await asyncio.shield(call)
        finally:
            self._held -= size

    async def _admit(self, request: web.BaseRequest, endpoint: Endpoint, raw: bytes) -> web.StreamResponse:
        wire, route = endpoint.wire, self._upstream.route
        with self._ledger.waiting:
            async with self._room:
                try:
                    body, removed = screen(wire, endpoint.request(json.loads(raw)), self._upstream.passes(wire))
                except (ValueError, TypeError, RecursionError):
                    return refusal(400, "the request's body is not a JSON object")
                if endpoint.counts_tokens:
                    return await self._count_tokens(request, wire, body)
                entry = Entry(wire, body, Trace(removed))
                replies = max(1, count(body, "n"), count(body, "generationConfig", "candidateCount"))
                most = most_of(
                    MAX_REQUEST if body.get("previous_response_id") else len(raw),
                    replies * (route.sampling.max_output_tokens or wire.output_limit(body)),
                    route.price,
                )
                try:
                    async with within(self._allowances, most, lambda: entry.usage):
                        return (
                            refusal(401, "the trial has ended")
                            if self._revoked
                            else await self._call(request, endpoint, entry)
                        )
                except LimitReachedError as limit:
                    self._on_limit(limit.stop)
                    return refusal(402, str(limit))

    async def _count_tokens(self, request: web.BaseRequest, wire: Wire, body: Json) -> web.Response:
        """It is no model call. An upstream that cannot count gets a guess."""
        with suppress(UpstreamError):
            if self._upstream.passes(wire) and not self._revoked:
                reply = await self._upstream.transport.post(wire, body, request.headers, counting=True)
                return web.Response(body=self._upstream.redact.answer(await reply.read()), content_type=JSON)
        tokens = guess_tokens(wire.turns(body), wire.tools(body))
        return web.json_response({"totalTokens" if wire is GEMINI else "input_tokens": tokens})

    async def _call(self, request: web.BaseRequest, endpoint: Endpoint, entry: Entry) -> web.StreamResponse:
        response, started, trace = web.StreamResponse(), time.monotonic(), entry.trace

        def shown(chunk: bytes) -> bytes:
            chunk = self._upstream.redact.answer(chunk)
            if entry.reply is not None and entry.reply is not trace.meter.events:
                entry.reply.feed(chunk)
            return b"[%b]" % chunk if endpoint.as_list else chunk

        try:
            reply = await self._upstream.call(entry.wire, entry.request, request.headers, trace)
            entry.reply = Events(entry.wire, reply.streamed) if trace.translated else trace.meter.events
            await relay_reply(reply, request, response, shown)
            entry.error = None
        except (UpstreamError, RecursionError) as failure:
            entry.error = error = (
                failure if isinstance(failure, UpstreamError) else UpstreamError(400, "nested too deeply")
            )
            if not response.prepared:
                return self._relay_error(error)
            if request.transport and (error.status == UNREACHABLE or trace.translated):
                request.transport.abort()
        finally:
            entry.usage, entry.seconds = trace.meter.usage(self._upstream.route.price), time.monotonic() - started
            waited = math.inf if entry.error and entry.error.is_outage else trace.outage_until - started
            entry.outage_seconds = min(entry.seconds, max(0.0, waited))
            self._ledger.enter(entry)
        return response

    def _relay_error(self, error: UpstreamError) -> web.Response:
        """Agents read the provider's own words, to learn that the context is full, for one."""
        text = self._upstream.describe(error)
        if text.lstrip().startswith("{"):
            return web.Response(status=error.status, text=text, content_type=JSON)
        return refusal(error.status, text)

    def revoke(self) -> None:
        self._revoked = True
        self._ledger.waiting.stop()
        for connection in self.server.connections:
            if connection.transport:
                connection.transport.abort()

    def go_on_from(self, earlier: Account) -> None:
        self._ledger.go_on_from(earlier)

    async def standing(self) -> Account:
        if self._calls:
            await asyncio.wait(self._calls, timeout=1)
        return await self._ledger.account()

    async def settle(self) -> Account:
        self.revoke()
        if self._calls:
            _, unanswered = await asyncio.wait(self._calls, timeout=1)  # The counts come last, after the answer.
            for call in unanswered:
                call.cancel()
            await asyncio.gather(*unanswered, return_exceptions=True)
        return await self._ledger.account()
