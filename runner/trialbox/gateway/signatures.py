"""Gives a provider its own signed reasoning back.

Providers want it with the results of the tool calls that it led to. An agent in another protocol has no place to keep
it, so it is kept here: by the ids of those calls or, for Gemini, whose calls may have none, by what they ask.
"""

import json
from base64 import b64encode
from typing import Any

from trialbox.gateway.events import Events
from trialbox.gateway.wires import CHAT, GEMINI, MESSAGES, RESPONSES, Json, Wire
from trialbox.gateway.wires.base import table, tables, text
from trialbox.gateway.wires.chat import first_choice

_THINKING = ("thinking", "redacted_thinking")
_STAND_INS = ("skip_thought_signature_validator", b64encode(b"skip_thought_signature_validator").decode())


def _asked(part: Json) -> str:
    call = table(part.get("functionCall"))
    return json.dumps([call.get("name"), call.get("args") or {}], sort_keys=True)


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
            for candidate in tables(whole.get("candidates")):
                for part in tables(table(candidate.get("content")).get("parts")):
                    if part.keys() >= {"functionCall", "thoughtSignature"}:
                        self._signed[_asked(part)] = [{"thoughtSignature": part["thoughtSignature"]}]
            items = (
                whole.get("content")
                or whole.get("output")
                or table(first_choice(whole).get("message")).get("thinking_blocks")
            )
            if signed := [item for item in tables(items) if item.keys() & {"signature", "data", "encrypted_content"}]:
                self._signed |= {call.id: signed for call in events.wire.reply(whole).calls[:1]}

    def _of(self, calls: Any, key: str) -> list[Json]:
        return next(filter(None, (self._signed.get(text(call.get(key))) for call in tables(calls))), [])

    def _signed_part(self, part: Json) -> Json:
        """One that the agent did bring back is its own. LiteLLM puts a stand-in where there is none."""
        is_lost = "functionCall" in part and part.get("thoughtSignature") in (None, *_STAND_INS)
        return part | self._signed.get(_asked(part), [{}])[0] if is_lost else part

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
            elif wire is GEMINI:
                items[-1] = {**item, "parts": list(map(self._signed_part, tables(item.get("parts"))))}
            elif wire is RESPONSES and "output" not in item and (signed := self._of(item, "call_id")):
                start = len(items) - 1
                while start and (
                    items[start - 1].get("role") == "assistant" or items[start - 1].get("type") == "reasoning"
                ):
                    start -= 1
                items[start:] = [*signed, *(other for other in items[start:] if other.get("type") != "reasoning")]
        return {**body, wire.conversation: items}
