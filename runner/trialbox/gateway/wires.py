"""The three protocols: what a request may hold, and how a reply counts its tokens."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from trialbox.core.model import WireName
from trialbox.core.usage import Usage

Json = dict[str, Any]


@dataclass(frozen=True)
class Wire:
    name: WireName
    path: str
    conversation: str
    """The field of a request that holds it."""
    answer: str
    """A field that every whole reply has."""
    fields: frozenset[str]
    """All that reaches LiteLLM, which takes any other field as one of its own options, `base_url` for one."""
    native_fields: frozenset[str]
    """What is kept besides when the request is passed through."""
    client_tools: tuple[str, ...]
    """How the types of the tools that run inside the sandbox begin. Any other tool would run at the provider."""
    usage: Callable[[Mapping[str, Any]], Usage]


def _count(usage: Any, *path: str) -> int:
    for key in path:
        usage = usage.get(key) if isinstance(usage, Mapping) else None
    return int(usage) if isinstance(usage, int | float) else 0


def _openai_usage(prompt: str, completion: str) -> Callable[[Mapping[str, Any]], Usage]:
    return lambda usage: Usage(
        calls=1,
        input_tokens=_count(usage, prompt),
        cached_tokens=_count(usage, f"{prompt}_details", "cached_tokens"),
        output_tokens=_count(usage, completion),
    )


def _anthropic_usage(usage: Mapping[str, Any]) -> Usage:
    """Anthropic's input count leaves out what the cache read and wrote. Ours includes both."""
    cached = _count(usage, "cache_read_input_tokens")
    return Usage(
        calls=1,
        input_tokens=_count(usage, "input_tokens") + _count(usage, "cache_creation_input_tokens") + cached,
        cached_tokens=cached,
        output_tokens=_count(usage, "output_tokens"),
    )


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMON = _names("stream tools tool_choice temperature top_p")
CHAT = Wire(
    name="chat",
    path="/chat/completions",
    answer="choices",
    conversation="messages",
    fields=_COMMON
    | _names(
        "messages parallel_tool_calls max_tokens max_completion_tokens stop seed n response_format reasoning_effort "
        "frequency_penalty presence_penalty logit_bias logprobs top_logprobs functions function_call verbosity"
    ),
    native_fields=_names("prompt_cache_key top_k min_p repetition_penalty chat_template_kwargs"),
    client_tools=("function", "custom"),
    usage=_openai_usage("prompt_tokens", "completion_tokens"),
)
RESPONSES = Wire(
    name="responses",
    path="/responses",
    answer="output",
    conversation="input",
    fields=_COMMON | _names("input instructions parallel_tool_calls max_output_tokens reasoning text"),
    native_fields=_names("include store prompt_cache_key truncation previous_response_id top_logprobs"),
    client_tools=("function", "custom", "namespace", "local_shell", "apply_patch", "tool_search"),
    usage=_openai_usage("input_tokens", "output_tokens"),
)
MESSAGES = Wire(
    name="messages",
    path="/messages",
    answer="content",
    conversation="messages",
    fields=_COMMON | _names("messages system max_tokens stop_sequences top_k thinking output_config"),
    native_fields=_names("metadata context_management cache_control"),
    client_tools=("custom", "bash_20", "text_editor_", "memory_", "computer_", "tool_search_tool_"),
    usage=_anthropic_usage,
)
WIRES = {wire.name: wire for wire in (CHAT, RESPONSES, MESSAGES)}


def text_of(content: str | list[Json] | None) -> str:
    """The text of a chat message."""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content or ())
