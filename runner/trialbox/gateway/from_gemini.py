"""Gemini's protocol in terms of chat completions.

LiteLLM has such a translation, but it gives parallel calls of one tool the same id, and loses thoughts.
"""

import json
import re
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any

from trialbox.core.conversation import Media, Parts, Turn
from trialbox.gateway.events import Events
from trialbox.gateway.reply import Reply
from trialbox.gateway.wires import CHAT, GEMINI, Json
from trialbox.gateway.wires.base import table, tables, text, without
from trialbox.gateway.wires.chat import first_choice, reasoning_of

_SETTINGS = {
    "temperature": "temperature",
    "topP": "top_p",
    "maxOutputTokens": "max_tokens",
    "stopSequences": "stop",
    "seed": "seed",
    "presencePenalty": "presence_penalty",
    "frequencyPenalty": "frequency_penalty",
}
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")
_FINISHES = {"length": "MAX_TOKENS", "content_filter": "SAFETY"}


def as_chat(body: Json, removed: list[str]) -> Json:
    config, calling = (
        table(body.get("generationConfig")),
        table(table(body.get("toolConfig")).get("functionCallingConfig")),
    )
    chat = {name: config[key] for key, name in _SETTINGS.items() if config.get(key) not in (None, [])}
    removed += (f"field {key[:60]}" for key in config if key not in _SETTINGS and not key.startswith("response"))
    chat |= {"messages": list(_messages(body)), "stream": bool(body.get("stream"))}
    allowed = calling.get("allowedFunctionNames")
    if tools := [tool for tool in GEMINI.tools(body) if not isinstance(allowed, list) or tool.get("name") in allowed]:
        chat["tools"] = [{"type": "function", "function": _function(tool)} for tool in tools]
        if choice := {"ANY": "required", "NONE": "none"}.get(text(calling.get("mode")).upper()):
            chat["tool_choice"] = choice
    if schema := config.get("responseJsonSchema") or config.get("responseSchema"):
        chat["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": _schema(schema)}}
    elif config.get("responseMimeType") == "application/json":
        chat["response_format"] = {"type": "json_object"}
    return chat


def _function(tool: Json) -> Json:
    parameters = _schema(tool["parameters"] or {"type": "object", "properties": {}})
    return {"name": tool.get("name"), "description": text(tool.get("description")), "parameters": parameters}


def _schema(schema: Any) -> Any:
    """Google's own dialect names the types in capitals, has its counts as text, and says null its own way."""
    if not isinstance(schema, dict):
        return list(map(_schema, schema)) if isinstance(schema, list) else schema
    converted = {key: _schema(schema[key]) for key in ("items", "anyOf") if key in schema}
    if isinstance(schema.get("type"), str):
        converted["type"] = [schema["type"].lower(), "null"] if schema.get("nullable") else schema["type"].lower()
    converted |= {key: int(schema[key]) for key in _COUNTS if re.fullmatch(r"\d{1,18}", text(schema.get(key)))}
    if "properties" in schema:
        converted["properties"] = {name: _schema(item) for name, item in table(schema["properties"]).items()}
    return without(schema, "nullable", "propertyOrdering") | converted


def _content(parts: Parts) -> str | list[Json]:
    def part(item: str | Media) -> Json:
        if isinstance(item, str):
            return {"type": "text", "text": item}
        url = f"data:{item.media_type};base64,{item.data}"
        if item.media_type.startswith("image/"):
            return {"type": "image_url", "image_url": {"url": url}}
        return {"type": "file", "file": {"filename": "file", "file_data": url}}

    return list(map(part, parts)) if any(isinstance(item, Media) for item in parts) else Turn("user", parts).text


def _messages(body: Json) -> Iterator[Json]:
    """A tool's result can hold only text, so its media follow all the results, as the user's."""
    media: list[Media] = []
    for turn in GEMINI.turns(body):
        if turn.role == "tool":
            media += (part for part in turn.parts if isinstance(part, Media))
            yield {"role": "tool", "tool_call_id": turn.answers, "content": turn.text}
            continue
        if media:
            yield {"role": "user", "content": _content(tuple(media))}
            media = []
        message: Json = {"role": "assistant" if turn.role == "agent" else turn.role, "content": _content(turn.parts)}
        if turn.calls:
            functions = ({"name": call.name, "arguments": call.arguments} for call in turn.calls)
            pairs = zip(turn.calls, functions, strict=True)
            message["tool_calls"] = [{"id": call.id, "type": "function", "function": given} for call, given in pairs]
        yield message | ({"reasoning_content": turn.reasoning} if turn.reasoning else {})
    if media:
        yield {"role": "user", "content": _content(tuple(media))}


def as_gemini(reply: Reply, model: str) -> Reply:
    return replace(reply, chunks=_chunks(reply, model))


async def _chunks(reply: Reply, model: str) -> AsyncGenerator[bytes, None]:
    """Text and thoughts go on as they come. A call goes whole, as Gemini's always do, with the last event."""

    def encoded(parts: list[Json], ending: Json, **more: Any) -> bytes:
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **ending}
        data = json.dumps({"candidates": [candidate], "modelVersion": model, **more}).encode()
        return b"data: %b\n\n" % data if reply.streamed else data

    events = Events(CHAT, reply.streamed)
    async with aclosing(reply.chunks) as chunks:
        async for chunk in chunks:
            deltas = [table(first_choice(event).get("delta")) for event in events.feed(chunk)]
            if parts := [
                part for delta in deltas for part in _text_parts(reasoning_of(delta), text(delta.get("content")))
            ]:
                yield encoded(parts, {})
    events.end()
    whole = events.whole()
    turn, usage = CHAT.reply(whole), CHAT.usage(events.counts)
    parts = [] if reply.streamed else _text_parts(turn.reasoning, turn.text)
    calls = [_call(call.id, call.name, call.arguments) for call in turn.calls]
    finish = _FINISHES.get(text(first_choice(whole).get("finish_reason")), "STOP")
    counts = {
        "promptTokenCount": usage.input_tokens,
        "cachedContentTokenCount": usage.cached_tokens,
        "candidatesTokenCount": usage.output_tokens - usage.reasoning_tokens,
        "thoughtsTokenCount": usage.reasoning_tokens,
        "totalTokenCount": usage.tokens,
    }
    ending = {"finishReason": "MALFORMED_FUNCTION_CALL" if None in calls and finish == "STOP" else finish}
    yield encoded([*parts, *tables(calls)] or [{"text": ""}], ending, usageMetadata=counts)


def _text_parts(reasoning: str, said: str) -> list[Json]:
    return [{"text": reasoning, "thought": True}] * bool(reasoning) + [{"text": said}] * bool(said)


def _call(call_id: str, name: str, arguments: str) -> Json | None:
    with suppress(ValueError, RecursionError):
        if isinstance(given := json.loads(arguments or "{}"), dict):
            return {"functionCall": {"name": name, "args": given} | ({"id": call_id} if call_id else {})}
    return None
