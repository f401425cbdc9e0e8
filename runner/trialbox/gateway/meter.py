"""Counts and prices one call, from the upstream's own reply."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing
from dataclasses import replace

from trialbox.core.conversation import Turn
from trialbox.core.price import Price
from trialbox.core.usage import Usage
from trialbox.gateway.events import Events
from trialbox.gateway.reply import UNREACHABLE, Reply, UpstreamError
from trialbox.gateway.wires import Json, Wire
from trialbox.gateway.wires.base import count, table

MEDIA_TOKENS, OPENING_SECONDS = 1000, 0.3
_STATUSES = {
    529: "overloaded|rate_limit|UNAVAILABLE|RESOURCE_EXHAUSTED",
    504: "timeout_error|DEADLINE_EXCEEDED",
    402: "billing_error|insufficient_quota",
    401: "authentication_error",
    400: "invalid_|context_length|image|policy|INVALID_ARGUMENT",
}


def guess_tokens(turns: Iterable[Turn], tools: object = "") -> int:
    """Four bytes a token."""
    size = len(json.dumps(tools)) if tools else 0
    for turn in turns:
        texts = (turn.text, turn.reasoning, *(call.name + call.arguments for call in turn.calls))
        size += sum(len(text.encode(errors="replace")) for text in texts)
        size += 4 * MEDIA_TOKENS * sum(not isinstance(part, str) for part in turn.parts)
    return -(-size // 4)


class Meter:
    def __init__(self) -> None:
        self.events: Events | None = None
        """None until the upstream has accepted a request, and no call is counted until then."""
        self._accepted: list[tuple[Json, Events]] = []
        """More than one, if a reply broke before any of it had reached the agent, and was asked for again."""

    async def send(self, wire: Wire, request: Json, post: Callable[[Json], Awaitable[Reply]]) -> Reply:
        """The reply once it has begun. Reading it raises an UpstreamError if it is not whole."""
        call = request, Events(wire, streamed=False)
        try:
            reply = await post(request)
            call = request, Events(wire, reply.streamed)
            return await replace(reply, chunks=self._chunks(*call, reply)).begun()
        except asyncio.CancelledError:  # The provider has the request, and bills it.
            if self.events is not call[1]:
                self._accepted.append(call)
            raise

    def _accept(self, request: Json, events: Events) -> None:
        self.events = events
        self._accepted.append((request, events))

    async def _chunks(self, request: Json, events: Events, reply: Reply) -> AsyncGenerator[bytes, None]:
        """Nothing is passed on before the first event, so that a reply which opens with an error can be retried."""
        held = bytearray()
        async with aclosing(_with_a_pause(reply.chunks, events)) as chunks:
            async for chunk in chunks:
                events.feed(chunk)
                if self.events is events:
                    yield chunk
                elif reply.streamed:
                    held += chunk
                    if events.error:
                        break
                    if events and not (events.is_opening and chunk):
                        self._accept(request, events)
                        yield bytes(held)
        events.end()
        is_whole = events.ended and not events.error
        if self.events is not events and (any(events.counts.values()) or is_whole):
            self._accept(request, events)
            if is_whole:
                yield bytes(held or events.unread)
        if events.error:
            raise UpstreamError(_status_of(events.error), json.dumps({"type": "error", "error": events.error}))
        if not events.ended:
            problem = (
                "the stream ended early" if reply.streamed else f"not a model's reply: {bytes(events.unread[:60])!r}"
            )
            raise UpstreamError(UNREACHABLE, problem)

    def usage(self, price: Price | None) -> Usage:
        total = sum((_usage(request, events, price) for request, events in self._accepted), Usage())
        return total.model_copy(update={"calls": min(1, total.calls), "estimated_calls": min(1, total.estimated_calls)})


async def _with_a_pause(chunks: AsyncGenerator[bytes, None], events: Events) -> AsyncGenerator[bytes, None]:
    """OpenAI opens a stream first, and then refuses in it. An empty chunk says that no refusal followed at once."""
    async with aclosing(chunks):
        async for chunk in chunks:
            yield chunk
            while events.is_opening:
                following = asyncio.ensure_future(anext(chunks, b""))
                try:
                    if not (await asyncio.wait([following], timeout=OPENING_SECONDS))[0]:
                        yield b""
                    if not (more := await following):
                        return
                finally:
                    if following.cancel():
                        await asyncio.wait([following])
                yield more


def _status_of(error: object) -> int:
    """By the error's own fields. Its message may quote the model or the agent."""
    fields = [table(error).get(key) for key in ("code", "status", "type")]
    if status := next((field for field in fields if re.fullmatch(r"[45]\d\d", str(field))), None):
        return int(status)
    return next((status for status, words in _STATUSES.items() if re.search(words, " ".join(map(str, fields)))), 500)


def _usage(request: Json, events: Events, price: Price | None) -> Usage:
    """A provider bills a reply that was cut short, and its last counts never come. What is missing is estimated."""
    wire = events.wire
    usage = wire.usage(events.counts)
    if events.error and not usage.tokens and not guess_tokens([wire.reply(events.whole())]):
        return Usage()  # A refusal, though it came inside a stream.
    if not (events.ended and usage.input_tokens):
        guesses = {
            "input_tokens": usage.input_tokens or guess_tokens(wire.turns(request), wire.tools(request)),
            "output_tokens": max(usage.output_tokens, guess_tokens([wire.reply(events.whole())])),
        }
        usage = usage.model_copy(update={**guesses, "estimated_calls": 1})
    hour_writes = count(events.counts, "cache_creation", "ephemeral_1h_input_tokens")
    return usage.model_copy(update={"cost_usd": price.of(usage, hour_writes)}) if price else usage
