"""OpenAI's Responses."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from trialbox.core.conversation import Call, Turn
from trialbox.core.model import Route
from trialbox.core.usage import Usage
from trialbox.gateway.wires.base import COMMON, Json, Wire, names, openai_usage, parts_of, table, tables, text, without

_ENDINGS = ("response.completed", "response.incomplete")


class Responses(Wire):
    name = "responses"
    path = "/responses"
    conversation = "input"
    fields = COMMON | names("input instructions parallel_tool_calls max_output_tokens reasoning text")
    native_fields = names(
        "include store prompt_cache_key prompt_cache_retention prompt_cache_options truncation previous_response_id "
        "top_logprobs context_management"
    )
    client_tools = ("function", "custom", "namespace", "local_shell", "apply_patch", "tool_search")
    openings = ("response.created", "response.queued", "response.in_progress")
    text_type = "input_text"
    output_limits = ("max_output_tokens",)

    def counts(self, event: Json) -> Json:
        return table(table(event.get("response") or event).get("usage"))

    def usage(self, counts: Json) -> Usage:
        return openai_usage(counts, "input_tokens", "output_tokens")

    def is_last(self, event: Json) -> bool:
        return event.get("type") in _ENDINGS

    def is_answer(self, whole: Json) -> bool:
        return bool(whole.get("output")) or whole.get("status") in ("completed", "incomplete")

    def error(self, event: Json) -> object:
        error = super().error(event) or table(event.get("response")).get("error")
        return table(error) | {"status": 503} if table(error).get("code") == "server_error" else error

    def turns(self, body: Json) -> Iterator[Turn]:
        if instructions := parts_of(body.get("instructions")):
            yield Turn("system", instructions)
        if isinstance(body.get("input"), str):
            yield Turn("user", parts_of(body["input"]))
        for is_the_models, items in groupby(tables(body.get("input")), _is_the_models):
            if is_the_models:
                yield self.reply({"output": list(items)})
                continue
            for item in items:
                if "call_id" in item:
                    output = parts_of(item.get("output")) or parts_of(text(item.get("tools")))
                    yield Turn("tool", output, answers=text(item["call_id"]))
                elif parts := parts_of(item.get("content")):
                    yield Turn("user" if item.get("role") == "user" else "system", parts)

    def tools(self, body: Json) -> list[Json]:
        def flat(holder: Json, prefix: str) -> Iterator[Json]:
            for tool in tables(holder.get("tools")):
                name = (prefix + text(tool.get("name") or tool.get("type")))[:200]
                yield from flat(tool, f"{name}__") if "tools" in tool else [{**tool, "name": name}]

        return [tool for holder in (body, *tables(body.get("input"))) for tool in flat(holder, "")]

    def assemble(self, events: Sequence[Json]) -> Json:
        if done := next((table(event.get("response")) for event in events if self.is_last(event)), {}).get("output"):
            return {"output": done}
        items: list[Any] = []
        pending: list[str] = []
        for event in events:
            if event.get("type") == "response.output_item.done":
                items, pending = [*items, event.get("item")], []
            elif isinstance(event.get("delta"), str):
                pending.append(event["delta"])
        return {"output": [*items, {"role": "assistant", "content": "".join(pending)}]}

    def reply(self, whole: Json) -> Turn:
        items = tables(whole.get("output"))
        thoughts = (item.get("content") or item.get("summary") for item in items if item.get("type") == "reasoning")
        return Turn(
            "agent",
            tuple(part for item in items if item.get("type") != "reasoning" for part in parts_of(item.get("content"))),
            "\n".join(Turn("agent", parts_of(thought)).text for thought in thoughts if thought),
            tuple(_call(item) for item in items if _is_call(item)),
        )

    def with_effort(self, body: Json, route: Route) -> Json:
        if isinstance(items := body.get("input"), list):
            updates = (table(item).get("type") == "configuration_update" for item in items)
            items = [
                without(item, "reasoning") if is_one else item for item, is_one in zip(items, updates, strict=True)
            ]
        return {
            **body,
            "input": items,
            "reasoning": {**table(body.get("reasoning")), "effort": route.sampling.reasoning_effort},
        }


def _is_call(item: Json) -> bool:
    return text(item.get("type")).endswith("_call")


def _is_the_models(item: Json) -> bool:
    return item.get("role") == "assistant" or item.get("type") == "reasoning" or _is_call(item)


def _call(item: Json) -> Call:
    name = "__".join(filter(None, (text(item.get("namespace")), text(item.get("name")))))
    given = next((item[key] for key in ("arguments", "input", "action", "operation") if key in item), None)
    return Call(text(item.get("call_id")), name or item["type"].removesuffix("_call"), text(given))


RESPONSES = Responses()
