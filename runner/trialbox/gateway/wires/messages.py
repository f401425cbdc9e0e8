"""Anthropic's Messages."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from trialbox.core.conversation import Call, Turn
from trialbox.core.model import Route, Sampling
from trialbox.core.usage import Usage
from trialbox.gateway.wires.base import (
    COMMON,
    Json,
    Wire,
    count,
    names,
    parts_of,
    table,
    tables,
    text,
    without,
)

LEAST_BUDGET = 1024


class Messages(Wire):
    name = "messages"
    path = "/messages"
    conversation = "messages"
    fields = COMMON | names("messages system max_tokens stop_sequences top_k thinking output_config")
    native_fields = names("metadata context_management cache_control")
    client_tools = ("custom", "bash_20", "text_editor_", "memory_", "computer_", "tool_search_tool_")
    output_limits = ("max_tokens",)

    def counts(self, event: Json) -> Json:
        return table(table(event.get("message") or event).get("usage"))

    def usage(self, counts: Json) -> Usage:
        """Its input count leaves out what the cache read and wrote, and its totals leave out compaction."""
        rounds = [counts, *(item for item in tables(counts.get("iterations")) if item.get("type") == "compaction")]

        def total(*path: str) -> int:
            return sum(count(item, *path) for item in rounds)

        read, written = total("cache_read_input_tokens"), total("cache_creation_input_tokens")
        return Usage(
            calls=1,
            input_tokens=total("input_tokens") + read + written,
            cached_tokens=read,
            cache_write_tokens=written,
            output_tokens=total("output_tokens"),
            reasoning_tokens=total("output_tokens_details", "thinking_tokens"),
        )

    def is_last(self, event: Json) -> bool:
        return event.get("type") == "message_stop"

    def is_answer(self, whole: Json) -> bool:
        return bool(whole.get("content") or whole.get("stop_reason"))

    def error(self, event: Json) -> object:
        error = super().error(event)
        return {"code": 503} | table(error) if table(error).get("type") == "api_error" else error

    def turns(self, body: Json) -> Iterator[Turn]:
        yield from (Turn("system", (part,)) for part in parts_of(body.get("system")))
        for message in tables(body.get("messages")):
            if message.get("role") == "assistant":
                yield self.reply(message)
                continue
            for block in tables(message.get("content")):
                if block.get("type") == "tool_result":
                    yield Turn("tool", parts_of(block.get("content")), answers=text(block.get("tool_use_id")))
            if parts := parts_of(message.get("content")):
                yield Turn("system" if message.get("role") == "system" else "user", parts)

    def tools(self, body: Json) -> list[Json]:
        return [{**tool, "parameters": tool.get("input_schema")} for tool in tables(body.get("tools"))]

    def assemble(self, events: Sequence[Json]) -> Json:
        blocks: dict[int, Json] = {}
        pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
        for event in events:
            if event.get("type") == "content_block_start":
                blocks[count(event, "index")] = dict(table(event.get("content_block")))
            elif event.get("type") == "content_block_delta" and count(event, "index") in blocks:
                for key, piece in without(table(event.get("delta")), "type").items():
                    pieces[count(event, "index"), key].append(text(piece))
        for (index, key), parts in pieces.items():
            joined = text(blocks[index].get(key)) + "".join(parts)
            if key != "partial_json":
                blocks[index][key] = joined
            elif joined:
                blocks[index]["input"] = joined
                with suppress(ValueError, RecursionError):
                    blocks[index]["input"] = json.loads(joined)
        return {"content": list(blocks.values())}

    def reply(self, whole: Json) -> Turn:
        blocks = tables(whole.get("content"))
        uses = (block for block in blocks if block.get("type") == "tool_use")
        return Turn(
            "agent",
            parts_of(whole.get("content")),
            "\n".join(filter(None, (text(block.get("thinking")) for block in blocks))),
            tuple(Call(text(use.get("id")), text(use.get("name")), text(use.get("input"))) for use in uses),
        )

    def with_effort(self, body: Json, route: Route) -> Json:
        """Thinking with a budget goes with no forced tool, and needs room for an answer."""
        config = without(table(body.get("output_config")), "effort") | table(route.thinking.get("output_config"))
        thinking = table(route.thinking.get("thinking"))
        budget = count(thinking, "budget_tokens")
        body = without(body, "thinking", "output_config") | ({"output_config": config} if config else {})
        if isinstance(messages := body.get("messages"), list):
            body["messages"] = [without(table(message), "output_config") for message in messages]
        if not thinking or (budget and table(body.get("tool_choice")).get("type") in ("any", "tool")):
            return without(body, "context_management")  # Its edits of thinking are refused without any.
        limit = count(body, "max_tokens")
        return body | {"thinking": thinking, "max_tokens": limit + budget * (limit <= budget)}

    def with_sampling(self, body: Json, sampling: Sampling) -> Json:
        """An agent's own thinking gives way to what is imposed, where Anthropic would refuse the two together."""
        body = super().with_sampling(body, sampling)
        thinking, room = table(body.get("thinking")), count(body, "max_tokens") - 1
        if count(thinking, "budget_tokens") > room > 0:
            body = {**body, "thinking": {**thinking, "budget_tokens": room}}
        is_cramped = bool(count(thinking, "budget_tokens") > room > 0 and room < LEAST_BUDGET)
        clashes = sampling.temperature not in (None, 1) or (sampling.top_p or 1) < 0.95 or is_cramped
        return without(body, "thinking", "context_management") if clashes and not sampling.reasoning_effort else body


MESSAGES = Messages()
