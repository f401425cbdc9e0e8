"""OpenAI's chat completions."""

from collections.abc import Iterator, Sequence
from typing import Any

from trialbox.core.conversation import Call, Turn
from trialbox.core.model import Route
from trialbox.core.usage import Usage
from trialbox.gateway.wires.base import (
    COMMON,
    Json,
    Wire,
    count,
    names,
    openai_usage,
    parts_of,
    table,
    tables,
    text,
    without,
)

_BREAKS = ("error", "abort", "aborted", "insufficient_system_resource", "network_error")
"""The reasons that compatible servers give for a reply which they could not finish."""


class Chat(Wire):
    name = "chat"
    path = "/chat/completions"
    conversation = "messages"
    fields = COMMON | names(
        "messages parallel_tool_calls max_tokens max_completion_tokens stop seed n response_format reasoning_effort "
        "frequency_penalty presence_penalty logit_bias logprobs top_logprobs functions function_call verbosity"
    )
    native_fields = names(
        "prompt_cache_key prompt_cache_retention prompt_cache_options top_k min_p repetition_penalty "
        "chat_template_kwargs thinking"
    )
    client_tools = ("function", "custom")
    output_limits = ("max_tokens", "max_completion_tokens")

    def counts(self, event: Json) -> Json:
        return table(event.get("usage") or first_choice(event).get("usage") or table(event.get("x_groq")).get("usage"))

    def usage(self, counts: Json) -> Usage:
        return openai_usage(counts, "prompt_tokens", "completion_tokens")

    def is_last(self, event: Json) -> bool:
        return any(choice.get("finish_reason") for choice in tables(event.get("choices")))

    def error(self, event: Json) -> object:
        choice = first_choice(event)
        broken = {"code": 503, "message": f"the reply ended with {choice.get('finish_reason')!r}"}
        return super().error(event) or choice.get("error") or (choice.get("finish_reason") in _BREAKS and broken)

    def is_answer(self, whole: Json) -> bool:
        return bool(tables(whole.get("choices")))

    def turns(self, body: Json) -> Iterator[Turn]:
        return map(_turn, tables(body.get("messages")))

    def tools(self, body: Json) -> list[Json]:
        return [table(tool.get("function") or tool.get("custom")) for tool in tables(body.get("tools"))]

    def assemble(self, events: Sequence[Json]) -> Json:
        deltas = [table(first_choice(event).get("delta")) for event in events]
        calls: list[Json] = []
        latest: dict[int, Json] = {}
        for piece in (piece for delta in deltas for piece in tables(delta.get("tool_calls"))):
            # Some servers number every call 0, and only the id tells a new one.
            call, given = latest.get(count(piece, "index")), table(piece.get("function") or piece.get("custom"))
            if not call or (piece.get("id") and given.get("name") and piece["id"] != call["id"]):
                call = latest[count(piece, "index")] = {"id": piece.get("id"), "name": "", "arguments": []}
                calls.append(call)
            call["name"] = call["name"] or text(given.get("name"))
            call["arguments"].append(text(given.get("arguments", given.get("input"))))
        message = {
            "content": "".join(text(delta.get("content") or delta.get("refusal")) for delta in deltas),
            "reasoning_content": "".join(map(reasoning_of, deltas)),
            "tool_calls": [
                {"id": call["id"], "function": {"name": call["name"], "arguments": "".join(call["arguments"])}}
                for call in calls
            ],
        }
        # LiteLLM's form of Claude's thinking: the text in pieces, and then the signature.
        blocks = [block for delta in deltas for block in tables(delta.get("thinking_blocks"))]
        if signed := [block for block in blocks if block.get("signature") or block.get("data")]:
            whole = {"thinking": message["reasoning_content"]} if len(signed) == 1 and "data" not in signed[0] else {}
            message["thinking_blocks"] = [block | whole for block in signed]
        reasons = (first_choice(event).get("finish_reason") for event in reversed(events))
        return {"choices": [{"message": message, "finish_reason": next(filter(None, reasons), None)}]}

    def reply(self, whole: Json) -> Turn:
        return _turn({**table(first_choice(whole).get("message")), "role": "assistant"})

    def with_effort(self, body: Json, route: Route) -> Json:
        return without(body, "thinking", "chat_template_kwargs") | {"reasoning_effort": route.sampling.reasoning_effort}


def first_choice(reply: Json) -> Json:
    return next((choice for choice in tables(reply.get("choices")) if not choice.get("index")), {})


def reasoning_of(message: Json) -> str:
    return text(message.get("reasoning_content") or message.get("reasoning"))


def _turn(message: Json) -> Turn:
    parts = parts_of(message.get("content") or message.get("refusal"))
    match message.get("role"):
        case "assistant":
            return Turn("agent", parts, reasoning_of(message), tuple(map(_call, tables(message.get("tool_calls")))))
        case "tool":
            return Turn("tool", parts, answers=text(message.get("tool_call_id")))
        case role:
            return Turn("system" if role in ("system", "developer") else "user", parts)


def _call(call: Any) -> Call:
    given = table(call.get("function") or call.get("custom"))
    return Call(text(call.get("id")), text(given.get("name")), text(given.get("arguments", given.get("input"))))


CHAT = Chat()
