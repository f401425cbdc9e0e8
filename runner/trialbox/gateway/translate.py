"""Calls a model through LiteLLM, for an upstream that does not speak the agent's protocol.

Importing this takes seconds and hundreds of megabytes, so only a run that translates does it.
"""

import gc
import json
import logging
import os
import warnings
from collections.abc import AsyncGenerator, Iterable
from typing import Any

from trialbox.core.errors import InputError, nearest, suggest
from trialbox.core.model import Route
from trialbox.gateway.fitting import has_cache_marks
from trialbox.gateway.reply import UNREACHABLE, UpstreamError
from trialbox.gateway.retrying import asked_pause
from trialbox.gateway.transport import SILENT_SECONDS
from trialbox.gateway.wires import Json, Wire

# Otherwise it downloads tables as it loads, and exports whatever .env it finds.
os.environ.update(
    LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True", LITELLM_MODE="PRODUCTION"
)
import litellm

gc.freeze()  # Or each full collection would walk all of its objects, and every stream would stall meanwhile.
litellm.suppress_debug_info = True
litellm.telemetry = False
litellm.disable_hf_tokenizer_download = True
litellm.use_chat_completions_url_for_anthropic_messages = True
logging.getLogger("LiteLLM").disabled = True  # Its errors reach the caller. Its log would print requests.
warnings.filterwarnings("ignore", module=r"(pydantic|litellm)\.")  # About its own models, and no use to our users.

_PROVIDERS = {
    "chat": ("openai", "/v1"),
    "responses": ("openai/responses", "/v1"),
    "messages": ("anthropic", ""),
    "gemini": ("gemini", "/v1beta"),
}


def identify(model: str, defined: Iterable[str]) -> tuple[str, str]:
    """The provider, and the model's name there."""
    providers = [getattr(provider, "value", provider) for provider in litellm.provider_list]
    provider, slash, name = model.partition("/")
    if slash and provider not in providers:
        raise InputError(
            f"model {model!r}: unknown provider {provider!r}. For an OpenAI-compatible server, write openai/{model}. "
            + nearest(provider, providers)
        )
    if not slash:
        provider, name = litellm.model_cost.get(model, {}).get("litellm_provider"), model
    if provider not in providers or not name:
        hint = f" {suggest(model, defined)}" if defined else ""
        raise InputError(f"unknown model {model!r}. Write it as PROVIDER/NAME, such as openai/{name or 'NAME'}.{hint}")
    return provider, name


def missing_keys(route: Route) -> list[str]:
    names = litellm.validate_environment(f"{route.provider}/{route.name}")["missing_keys"]
    return [name for name in names if name.endswith("_API_KEY")]


def is_claude(route: Route) -> bool:
    return "claude" in route.name.lower()


def thinking_for(route: Route) -> Json:
    """The reasoning effort in the provider's own terms. Raises an InputError if a setting would be dropped."""
    sampling = route.sampling.model_dump(exclude_none=True, exclude={"max_output_tokens"})
    if route.speaks:  # Samplers are then put in by the gateway itself, and the provider says what it makes of them.
        sampling = {"reasoning_effort": route.sampling.reasoning_effort}
    provider = "anthropic" if "messages" in route.speaks else "gemini" if "gemini" in route.speaks else route.provider
    try:
        native = litellm.get_optional_params(model=route.name, custom_llm_provider=provider, **sampling)
    except litellm.BadRequestError as error:
        if provider == "anthropic" and "does not support parameters" in str(error):  # A model newer than its table.
            effort = route.sampling.reasoning_effort
            return {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}} if effort != "none" else {}
        said = str(error).partition(": ")[2].partition("To drop")[0].strip()
        raise InputError(f"model {route.label!r} cannot be given these settings: {said} Leave them out.") from None
    return {key: native[key] for key in ("thinking", "output_config", "thinkingConfig") if key in native}


def call_provider(wire: Wire, body: Json, route: Route, key: str) -> AsyncGenerator[bytes, None]:
    """LiteLLM talks to the provider itself."""
    options = {"model": f"{route.provider}/{route.name}", "api_base": route.base_url}
    options["api_key"] = key or ("none" if route.base_url else None)
    body = {**body, "timeout": SILENT_SECONDS} if body.get("stream") else body
    if wire.name == "chat" and is_claude(route) and not has_cache_marks(body):
        points = [{"location": "message", "role": "system"}, {"location": "message", "index": -1}]
        body = {**body, "cache_control_injection_points": points}
    return _call(wire, body | options)


def call_bridge(wire: Wire, body: Json, route: Route, address: str, headers: Json) -> AsyncGenerator[bytes, None]:
    """LiteLLM takes the gateway for a provider that speaks the route's first protocol, or chat if it has none."""
    target = "chat" if "chat" in route.speaks or not route.speaks else route.speaks[0]
    prefix, path = _PROVIDERS[target]
    options = {
        "model": f"{prefix}/{route.name}",
        "api_base": address + path,
        "api_key": "none",
        "extra_headers": headers,
    }
    if target == "responses" and route.name not in litellm.model_cost:  # Or it would wait for the whole of a stream.
        litellm.register_model({route.name: {"litellm_provider": "openai", "mode": "chat"}})
    if target == "chat" and "responses" not in route.speaks:  # Or it would choose Responses for models that it knows.
        options["_skip_responses_api_bridge"] = True  # type: ignore[assignment]
    return _call(wire, body | options)


async def _call(wire: Wire, options: Json) -> AsyncGenerator[bytes, None]:
    options = {"drop_params": True, "max_retries": 0, "timeout": 86_400} | options
    try:
        if wire.name == "chat":
            answer = await litellm.acompletion(**options)
        elif wire.name == "responses":
            answer = await litellm.aresponses(**options, use_chat_completions_api=True)
        else:
            answer = await litellm.anthropic.messages.acreate(**options)
        if not options.get("stream"):
            yield _as_json(answer)
            return
        async for event in answer:
            if isinstance(event, bytes):
                yield event
                continue
            kind = getattr(event, "type", None)
            name = f"event: {getattr(kind, 'value', kind)}\n".encode() if kind else b""
            yield name + b"data: " + _as_json(event) + b"\n\n"
        if wire.name == "chat":
            yield b"data: [DONE]\n\n"
    except Exception as error:
        headers = getattr(error, "litellm_response_headers", None) or {}
        message = str(error).partition("\nTraceback")[0]
        raise UpstreamError(_status_of(error), message, asked_pause(headers, message)) from None


def _status_of(error: BaseException) -> int:
    """LiteLLM says 500 for a broken connection. With no status, it could not make sense of the request."""
    cause: BaseException | None = error
    while cause:
        if {"TransportError", "ClientConnectionError", "ClientPayloadError"} & {
            c.__name__ for c in type(cause).__mro__
        }:
            return UNREACHABLE
        cause = cause.__cause__ or cause.__context__
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) and 400 <= status < 600 else 400


def _as_json(answer: Any) -> bytes:
    return (json.dumps(answer) if isinstance(answer, dict) else answer.model_dump_json(exclude_none=True)).encode()
