"""What the gateway must know of a protocol, and tolerant ways to read JSON that an agent or a server wrote."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from trialbox.core.conversation import Media, Parts, Turn
from trialbox.core.model import Route, Sampling, WireName
from trialbox.core.usage import Usage

Json = dict[str, Any]
SAMPLERS = ("temperature", "top_p", "top_k", "min_p", "frequency_penalty", "presence_penalty", "repetition_penalty")


class Wire(ABC):
    name: WireName
    path: str
    conversation: str
    """The field of a request that holds it."""
    fields: frozenset[str]
    """All that reaches LiteLLM, which takes any other field as one of its own options, `base_url` for one."""
    native_fields: frozenset[str]
    """What is kept besides when the request is passed through."""
    client_tools: tuple[str, ...] = ()
    """How the types of the tools that run inside the sandbox begin. Any other tool would run at the provider."""
    openings: tuple[str, ...] = ()
    """The types of events that may come before a refusal."""
    text_type: str | None = "text"
    output_limits: tuple[str, ...]
    """The fields that cap a reply, the usual one first."""

    @abstractmethod
    def usage(self, counts: Json) -> Usage: ...

    @abstractmethod
    def turns(self, body: Json) -> Iterator[Turn]:
        """A request's conversation."""

    @abstractmethod
    def assemble(self, events: Sequence[Json]) -> Json:
        """A stream, whole or not, as the reply would have been without streaming."""

    @abstractmethod
    def reply(self, whole: Json) -> Turn: ...

    @abstractmethod
    def is_last(self, event: Json) -> bool: ...

    @abstractmethod
    def is_answer(self, whole: Json) -> bool:
        """Whether it holds a model's answer, if only an empty one."""

    @abstractmethod
    def with_effort(self, body: Json, route: Route) -> Json: ...

    def counts(self, event: Json) -> Json:
        """Those in a whole reply, or in one event of a stream."""
        return table(event.get("usage"))

    def error(self, event: Json) -> object:
        """What a whole reply, or one event of a stream, says has gone wrong."""
        return event.get("error") or (event if event.get("type") == "error" else None)

    def tools(self, body: Json) -> list[Json]:
        """Each with its name, description and parameters."""
        return tables(body.get("tools"))

    def output_limit(self, body: Json) -> int:
        """The most tokens that a request lets one reply have, or 0 if it does not say."""
        return max(count(body, name) for name in self.output_limits)

    def without_limit(self, body: Json) -> Json:
        return without(body, *self.output_limits)

    def question(self, text: str) -> Json:
        """The smallest request."""
        return {self.conversation: [{"role": "user", "content": text}], self.output_limits[0]: 16}

    def with_sampling(self, body: Json, sampling: Sampling) -> Json:
        if sampling.displaces_samplers:
            body = without(body, *SAMPLERS) | sampling.model_dump(include=set(SAMPLERS), exclude_none=True)
        if sampling.max_output_tokens:
            body = without(body, *self.output_limits) | {self.output_limits[0]: sampling.max_output_tokens}
        return body

    def impose(self, body: Json, route: Route) -> Json:
        return self.with_sampling(
            self.with_effort(body, route) if route.sampling.reasoning_effort else body, route.sampling
        )


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


COMMON = names("stream tools tool_choice temperature top_p")


def without(holder: Mapping[str, Any], *keys: str) -> Json:
    return {key: value for key, value in holder.items() if key not in keys}


def table(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[Json]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def count(holder: Any, *path: str) -> int:
    for key in path:
        holder = table(holder).get(key)
    return int(holder) if isinstance(holder, int | float) and 0 <= holder < 1e15 else 0


def parts_of(content: Any) -> Parts:
    """The text and the inline media of a chat, Responses or Messages content."""
    if isinstance(content, str):
        return (content,) if content else ()
    parts: list[str | Media] = []
    for part in tables(content):
        match part:
            case {"text": str(said)} | {"refusal": str(said)} | {"source": {"type": "text", "data": str(said)}}:
                parts += [said] * bool(said)
            case {"source": {"media_type": str(kind), "data": str(data)}}:
                parts.append(Media(kind, data))
            case (
                {"image_url": str(url) | {"url": str(url)}}
                | {"file_data": str(url)}
                | {"file": {"file_data": str(url)}}
            ):
                kind, _, data = url.removeprefix("data:").partition(";base64,")
                parts.append(Media(kind[:100], data))
    return tuple(parts)


def openai_usage(counts: Json, prompt: str, completion: str) -> Usage:
    """Both totals include their details. Compatible servers have their own names for some."""
    details, given = table(counts.get(f"{prompt}_details")), count(counts, prompt)
    read = (count(counts, name) for name in ("prompt_cache_hit_tokens", "cached_tokens", "cache_read_input_tokens"))
    written = (count(details, name) for name in ("cache_write_tokens", "cache_creation_tokens"))
    return Usage(
        calls=1,
        input_tokens=given,
        cached_tokens=max(count(details, "cached_tokens"), *read),
        cache_write_tokens=max(count(counts, "cache_creation_input_tokens"), *written),
        # Some leave reasoning out of the completion's count, and have it only in the total.
        output_tokens=max(count(counts, completion), count(counts, "total_tokens") - given if given else 0),
        reasoning_tokens=count(counts, f"{completion}_details", "reasoning_tokens"),
    )
