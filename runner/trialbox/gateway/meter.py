"""Counts and prices one call, from the upstream's own reply."""

import json
import re
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from dataclasses import replace

from trialbox.core.conversation import Turn
from trialbox.core.price import Price
from trialbox.core.usage import Usage
from trialbox.gateway.events import Events
from trialbox.gateway.reply import UNREACHABLE, Reply, UpstreamError
from trialbox.gateway.wires import Json, Wire
from trialbox.gateway.wires.base import count

MEDIA_TOKENS = 1000
_STATUSES = {529: "overloaded|rate_limit|UNAVAILABLE|RESOURCE_EXHAUSTED", 400: "invalid_request|invalid_prompt"}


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

    def watch(self, wire: Wire, request: Json, reply: Reply) -> Reply:
        """The same reply, except that reading it raises an UpstreamError if it is not whole."""
        return replace(reply, chunks=self._chunks(request, Events(wire, reply.streamed), reply))

    def _accept(self, request: Json, events: Events) -> None:
        self.events = events
        self._accepted.append((request, events))

    async def _chunks(self, request: Json, events: Events, reply: Reply) -> AsyncGenerator[bytes, None]:
        """Nothing is passed on before the first event, so that a reply which opens with an error can be retried."""
        held = b""
        async with aclosing(reply.chunks) as chunks:
            async for chunk in chunks:
                events.feed(chunk)
                if self.events is events:
                    yield chunk
                elif reply.streamed:
                    held += chunk
                    if events.error:
                        break
                    if events:
                        self._accept(request, events)
                        yield held
        events.end()
        is_whole = events.ended and not events.error
        if self.events is not events and (events.counts or is_whole):
            self._accept(request, events)
            if is_whole:
                yield held or bytes(events.unread)
        if events.error:
            status = next((status for status, words in _STATUSES.items() if re.search(words, events.error)), 500)
            raise UpstreamError(status, f'{{"type": "error", "error": {events.error}}}')
        if not events.ended:
            start = bytes(events.unread[:60])
            raise UpstreamError(
                UNREACHABLE, "the stream ended early" if reply.streamed else f"not a model's reply: {start!r}"
            )

    def usage(self, price: Price | None) -> Usage:
        total = sum((_usage(request, events, price) for request, events in self._accepted), Usage())
        return total.model_copy(update={"calls": min(1, total.calls), "estimated_calls": min(1, total.estimated_calls)})


def _usage(request: Json, events: Events, price: Price | None) -> Usage:
    """A provider bills a reply that was cut short, and its last counts never come. What is missing is estimated."""
    wire = events.wire
    usage = wire.usage(events.counts)
    if not (events.ended and usage.input_tokens):
        guesses = {
            "input_tokens": usage.input_tokens or guess_tokens(wire.turns(request), wire.tools(request)),
            "output_tokens": max(usage.output_tokens, guess_tokens([wire.reply(events.whole())])),
        }
        usage = usage.model_copy(update={**guesses, "estimated_calls": 1})
    hour_writes = count(events.counts, "cache_creation", "ephemeral_1h_input_tokens")
    return usage.model_copy(update={"cost_usd": price.of(usage, hour_writes)}) if price else usage
