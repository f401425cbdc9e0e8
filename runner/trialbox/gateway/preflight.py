"""Finds out before any trial whether a model answers."""

import asyncio
import json
from contextlib import suppress

from trialbox.core.errors import Code, InputError, suggest
from trialbox.core.model import Route
from trialbox.gateway.reply import UNREACHABLE, UpstreamError
from trialbox.gateway.upstream import Upstream
from trialbox.gateway.wires.base import count

_CONTEXT = (("max_model_len",), ("context_length",), ("context_window",), ("max_input_tokens",), ("meta", "n_ctx"))


async def check(upstream: Upstream, address_setting: str) -> Route:
    """The route, with what its server says. Listing models is free; a call is made if that leaves a doubt."""
    route, listed = upstream.route, list[str]()
    with suppress(UpstreamError, TimeoutError, ValueError, LookupError, TypeError):
        if route.speaks:
            async with asyncio.timeout(20):
                reply = await upstream.transport.send(None, "/models", None, {})
                listing = json.loads(await reply.read())
            listed = [str(model["id"]) for model in listing["data"]]
            own = (model for model in listing["data"] if model["id"] == route.name)
            stated = (count(model, *path) for model in own for path in _CONTEXT)
            route = route.model_copy(update={"context": next(filter(None, stated), route.context)})
            # Some servers list their models to anyone, so the list proves a key only if one was sent.
            if reply.scripted or (route.name in listed and route.api_key_env and not route.sampling):
                return route.model_copy(update={"scripted": reply.scripted})
    try:
        return route.model_copy(update={"scripted": (await upstream.ping(retry=False)).scripted})
    except UpstreamError as error:
        raise InputError(*_explain(upstream, error, listed, address_setting)) from None


def _explain(upstream: Upstream, error: UpstreamError, listed: list[str], address_setting: str) -> tuple[str, Code]:
    route = upstream.route
    model = f"model {route.label!r}" + (f" at {upstream.transport.root}" if upstream.transport.root else "")
    said = upstream.summarise(error)
    if error.status in (401, 403):
        if route.api_key_env:
            return (
                f"{model} refused the key in {route.api_key_env} ({error.status}). Set it to a valid key.",
                "key_refused",
            )
        usual = f"{route.provider.upper()}_API_KEY"
        return f"{model} needs a key. Set {usual}, or name a variable with --api-key-env.", "no_key"
    if error.status == UNREACHABLE:
        fix = f"Start its server, or correct {address_setting}."
        return f"{model} cannot be reached: {said.partition(': ')[2]}. {fix}", "unreachable"
    if listed and route.name not in listed:
        return (
            f"{model} is not one that the server has ({error.status}). {suggest(route.name, listed)}",
            "unknown_model",
        )
    if route.sampling and error.status in (400, 422):
        given = ", ".join(f"--{name.replace('_', '-')}" for name, value in route.sampling if value is not None)
        return f"{model} answered {said}. Check that it takes {given} as given.", "model_error"
    fix = f"Check the model's name, and that {address_setting} ends as the server expects, usually in /v1."
    return f"{model} answered {said}. {fix if error.status < 429 else 'Try again when it works.'}", "model_error"
