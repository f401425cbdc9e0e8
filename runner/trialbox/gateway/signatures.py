"""Gives a provider its own signed reasoning back.

Anthropic and OpenAI want it with the results of the tool calls that it led to. An agent in another protocol has no
place to keep it, so it is kept here, by the ids of those calls. Gemini's travels inside the ids themselves.
"""

from typing import Any

from trialbox.gateway.events import Events
from trialbox.gateway.wires import CHAT, MESSAGES, RESPONSES, Json, Wire
from trialbox.gateway.wires.base import table, tables, text
from trialbox.gateway.wires.chat import first_choice

_THINKING = ("thinking", "redacted_thinking")


class Signatures:
    def __init__(self) -> None:
        self._passing: list[Events] = []
        self._signed: dict[str, list[Json]] = {}

    def watch(self, events: Events | None) -> None:
        self._passing = [*self._passing[-63:], *([] if events is None else [events])]

    def _collect(self) -> None:
        for events in [events for events in self._passing if events.ended]:
            self._passing.remove(events)
            whole = events.whole()
            items = (
                whole.get("content")
                or whole.get("output")
                or table(first_choice(whole).get("message")).get("thinking_blocks")
            )
            if signed := [item for item in tables(items) if item.keys() & {"signature", "data", "encrypted_content"}]:
                self._signed |= {call.id: signed for call in events.wire.reply(whole).calls[:1]}

    def _of(self, calls: Any, key: str) -> list[Json]:
        return next(filter(None, (self._signed.get(text(call.get(key))) for call in tables(calls))), [])

    def restore(self, wire: Wire, body: Json) -> Json:
        self._collect()
        if not self._signed:
            return body
        items: list[Json] = []
        for item in tables(body.get(wire.conversation)):
            items.append(item)
            if wire is CHAT and (signed := self._of(item.get("tool_calls"), "id")):
                items[-1] = {**item, "thinking_blocks": signed}
            elif wire is MESSAGES and (signed := self._of(item.get("content"), "id")):
                rest = (block for block in tables(item["content"]) if block.get("type") not in _THINKING)
                items[-1] = {**item, "content": [*signed, *rest]}
            elif wire is RESPONSES and "output" not in item and (signed := self._of(item, "call_id")):
                start = len(items) - 1
                while start and (
                    items[start - 1].get("role") == "assistant" or items[start - 1].get("type") == "reasoning"
                ):
                    start -= 1
                items[start:] = [*signed, *(other for other in items[start:] if other.get("type") != "reasoning")]
        return {**body, wire.conversation: items}
