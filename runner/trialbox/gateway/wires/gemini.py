"""Google's generateContent. In here a request has `stream` like the others, and its keys are in camel case."""

import re
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from trialbox.core.conversation import Call, Media, Parts, Turn
from trialbox.core.model import Route, Sampling
from trialbox.core.usage import Usage
from trialbox.gateway.wires.base import Json, Wire, count, names, table, tables, text, without

_VERBATIM = names("args response parameters parametersJsonSchema responseSchema responseJsonSchema partMetadata")
_LISTS = names("contents parts tools functionDeclarations")


def camel(value: Any, key: str = "") -> Any:
    """Google takes either case, and one item in place of a list. What is the agent's own data stays as it is."""
    if key in _VERBATIM:
        return value
    if isinstance(value, list):
        return [camel(item) for item in value]
    if not isinstance(value, dict):
        return value
    renamed = ((re.sub(r"_([a-z])", lambda mark: mark[1].upper(), name), item) for name, item in value.items())
    converted = {name: camel(item, name) for name, item in renamed}
    return [converted] if key in _LISTS else converted


class Gemini(Wire):
    name = "gemini"
    path = "/models/{model}:generateContent"
    conversation = "contents"
    fields = names("stream contents systemInstruction tools toolConfig generationConfig")
    native_fields = names("safetySettings")
    client_tools = ("functionDeclarations", "computerUse")
    text_type = None
    output_limits = ("maxOutputTokens",)

    def counts(self, event: Json) -> Json:
        return table(event.get("usageMetadata"))

    def usage(self, counts: Json) -> Usage:
        """Its prompt count includes the cache, and its candidates' count leaves out thoughts."""
        thoughts = count(counts, "thoughtsTokenCount")
        return Usage(
            calls=1,
            input_tokens=count(counts, "promptTokenCount") + count(counts, "toolUsePromptTokenCount"),
            cached_tokens=count(counts, "cachedContentTokenCount"),
            output_tokens=count(counts, "candidatesTokenCount") + thoughts,
            reasoning_tokens=thoughts,
        )

    def is_last(self, event: Json) -> bool:
        return bool(_candidate(event).get("finishReason") or table(event.get("promptFeedback")).get("blockReason"))

    def is_answer(self, whole: Json) -> bool:
        return bool(_candidate(whole)) or self.is_last(whole)

    def turns(self, body: Json) -> Iterator[Turn]:
        """Calls may have no ids. Their results then come by name, in order."""
        if parts := _parts(tables(table(body.get("systemInstruction")).get("parts"))):
            yield Turn("system", parts)
        waiting: dict[str, OrderedDict[str, None]] = {}
        contents = groupby(tables(body.get("contents")), lambda content: content.get("role") == "model")
        for number, (is_the_models, group) in enumerate(contents):
            if is_the_models:
                turn = _said([part for content in group for part in tables(content.get("parts"))], f"call_{number}_")
                waiting = {}
                for call in turn.calls:
                    waiting.setdefault(call.name, OrderedDict())[call.id] = None
                yield turn
                continue
            for given in (tables(content.get("parts")) for content in group):
                for result in (table(part["functionResponse"]) for part in given if "functionResponse" in part):
                    ids, answers = waiting.get(text(result.get("name")), OrderedDict()), text(result.get("id"))
                    answers = answers if answers in ids else next(iter(ids), answers)
                    ids.pop(answers, None)
                    yield Turn("tool", _result(result), answers=answers)
                if parts := _parts(given):
                    yield Turn("user", parts)

    def tools(self, body: Json) -> list[Json]:
        declared = (item for tool in tables(body.get("tools")) for item in tables(tool.get("functionDeclarations")))
        return [{**item, "parameters": item.get("parametersJsonSchema") or item.get("parameters")} for item in declared]

    def assemble(self, events: Sequence[Json]) -> Json:
        parts = [part for event in events for part in tables(table(_candidate(event).get("content")).get("parts"))]
        return {"candidates": [{"content": {"parts": parts}}]}

    def reply(self, whole: Json) -> Turn:
        return _said(tables(table(_candidate(whole).get("content")).get("parts")), "")

    def output_limit(self, body: Json) -> int:
        return count(body, "generationConfig", "maxOutputTokens")

    def without_limit(self, body: Json) -> Json:
        return {**body, "generationConfig": super().without_limit(table(body.get("generationConfig")))}

    def question(self, text: str) -> Json:
        return {"contents": [{"role": "user", "parts": [{"text": text}]}], "generationConfig": {"maxOutputTokens": 16}}

    def with_effort(self, body: Json, route: Route) -> Json:
        return {**body, "generationConfig": table(body.get("generationConfig")) | route.thinking}

    def with_sampling(self, body: Json, sampling: Sampling) -> Json:
        config = table(body.get("generationConfig"))
        given = camel(sampling.model_dump(exclude={"reasoning_effort"}, exclude_none=True))
        if sampling.displaces_samplers:
            config = without(config, "temperature", "topP", "topK", "presencePenalty", "frequencyPenalty")
        return {**body, "generationConfig": config | given} if sampling else body


def _candidate(reply: Json) -> Json:
    return next((candidate for candidate in tables(reply.get("candidates")) if not candidate.get("index")), {})


def _parts(parts: Sequence[Json]) -> Parts:
    found: list[str | Media] = []
    for part in parts:
        match part:
            case {"text": str(said)} if said and not part.get("thought"):
                found.append(said)
            case {"inlineData": {"mimeType": str(kind), "data": str(data)}}:
                found.append(Media(kind, data.replace("-", "+").replace("_", "/")))  # Its own SDK sends the URL form.
    return tuple(found)


def _result(result: Json) -> Parts:
    response = result.get("response")
    said = response["output"] if table(response).keys() == {"output"} and response else response
    return (text(said), *_parts(tables(result.get("parts"))))


def _said(parts: Sequence[Json], prefix: str) -> Turn:
    """A stream gives its text in pieces."""
    found = _parts(parts)
    said = "".join(part for part in found if isinstance(part, str))
    calls = enumerate(table(part["functionCall"]) for part in parts if "functionCall" in part)
    return Turn(
        "agent",
        (*[said] * bool(said), *(part for part in found if isinstance(part, Media))),
        "".join(text(part.get("text")) for part in parts if part.get("thought")),
        tuple(
            Call(
                text(call.get("id")) or (prefix and f"{prefix}{index}"),
                text(call.get("name")),
                text(call.get("args") or {}),
            )
            for index, call in calls
        ),
    )


GEMINI = Gemini()
