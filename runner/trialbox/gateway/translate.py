"""Calls a model through LiteLLM, for an upstream that does not speak the agent's protocol.

Importing this takes seconds and hundreds of megabytes, so only a run that translates does it.
"""

import json
import logging
import os
import warnings
from collections.abc import AsyncGenerator, Iterable
from typing import Any

from trialbox.core.errors import InputError, nearest, suggest
from trialbox.core.model import Route
from trialbox.gateway.reply import UNREACHABLE, UpstreamError
from trialbox.gateway.wires import Json, Wire

# Otherwise it downloads tables as it loads, and exports whatever .env it finds.
os.environ.update(
    LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True", LITELLM_MODE="PRODUCTION"
)
import litellm

litellm.suppress_debug_info = True
litellm.telemetry = False
litellm.disable_hf_tokenizer_download = True
litellm.use_chat_completions_url_for_anthropic_messages = True
logging.getLogger("LiteLLM").disabled = True  # Its errors reach the caller. Its log would print requests.
warnings.filterwarnings("ignore", module=r"(pydantic|litellm)\.")  # About its own models, and no use to our users.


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


async def translate(
    wire: Wire, body: Json, model: str, key: str, base_url: str | None, bridge_headers: Json | None = None
) -> AsyncGenerator[bytes, None]:
    options = {**body, "model": model, "api_base": base_url, "api_key": key or ("none" if base_url else None)}
    options |= {"drop_params": True, "max_retries": 0, "timeout": 3600}
    if bridge_headers:
        options["extra_headers"] = bridge_headers
        if wire.name == "messages":  # Or it would choose the Responses protocol for the models that it knows.
            options["_skip_responses_api_bridge"] = True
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
        raise UpstreamError(_status_of(error), message, headers.get("retry-after")) from None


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
