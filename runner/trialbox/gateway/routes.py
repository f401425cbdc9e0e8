"""A model's name to its route, and a route to its key."""

from collections.abc import Iterable, Mapping

from pydantic import TypeAdapter, ValidationError

from trialbox.core.errors import InputError, coded, suggest
from trialbox.core.model import SCRIPTED, BaseUrl, ModelEntry, Route, Sampling, WireName
from trialbox.gateway.prices import bundled_price, facts_of
from trialbox.settings import Settings

SCRIPTS = ("solve", "idle", "judge")
OWN_SERVICE = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "gemini": "https://generativelanguage.googleapis.com",
}
"""The providers that the gateway can call without LiteLLM."""


@coded("unknown_model")
def resolve_route(label: str, settings: Settings, variables: Mapping[str, str]) -> Route:
    entry = settings.models.get(label) or ModelEntry(
        model=label, **{name: getattr(settings, name) for name in ("base_url", "api_key_env", "speaks", "price")}
    )
    sampling = Sampling(**{name: getattr(settings, name) for name in Sampling.model_fields})
    provider, _, name = entry.model.partition("/")
    if provider == SCRIPTED:
        if name not in SCRIPTS:
            raise InputError(f"unknown model {label!r}. {suggest(label, (f'{SCRIPTED}/{s}' for s in SCRIPTS))}")
        played = Route(label=label, provider="openai", name=name, speaks=("chat",), scripted=True, script=name)
        return played.model_copy(update={"price": entry.price, "sampling": sampling})
    provider, name = identified(entry.model, settings.models)
    base_url = entry.base_url or address_variable(provider, variables)
    usual = f"{provider.upper()}_API_KEY"
    if provider == "gemini" and usual not in variables and "GOOGLE_API_KEY" in variables:
        usual = "GOOGLE_API_KEY"
    route = Route(
        label=label,
        provider=provider,
        name=name,
        base_url=base_url,
        api_key_env=entry.api_key_env or (usual if usual in variables else None),
        speaks=entry.speaks or _usually_speaks(provider, name, base_url),
        price=entry.price or bundled_price(provider, name),
        sampling=sampling,
        context=facts_of(provider, name).get("max_input_tokens"),
    )
    if route.speaks and not base_url and provider not in OWN_SERVICE:
        raise InputError(
            f"model {label!r}: `speaks` needs an address to pass calls to. Give --base-url.", "bad_setting"
        )
    _require_own_key(route, variables)
    if missing := _missing_variable(route, variables, usual):
        raise InputError(
            f"model {label!r} has no key: {missing} is not set. Set it in the environment or in .env, or name "
            "another variable with --api-key-env.",
            "no_key",
        )
    if (sampling and not route.speaks) or (sampling.reasoning_effort and {"messages", "gemini"} & {*route.speaks}):
        from trialbox.gateway.translate import thinking_for

        with coded("bad_setting"):
            return route.model_copy(update={"thinking": thinking_for(route)})
    return route


def identified(model: str, defined: Iterable[str] = ()) -> tuple[str, str]:
    """Its provider, and its name there."""
    provider, _, name = model.partition("/")
    if provider in (*OWN_SERVICE, SCRIPTED) and name:
        return provider, name
    from trialbox.gateway.translate import identify

    return identify(model, defined)


def _require_own_key(route: Route, variables: Mapping[str, str]) -> None:
    """These are set anew for each model. So a run that is resumed, or another model of it, may find a stranger's."""
    role = (route.api_key_env or "").removesuffix("_API_KEY")
    if role not in ("BENCHMARK_SUBJECT", "BENCHMARK_DRIVER"):
        return
    url, model = variables.get(f"{role}_BASE_URL"), variables.get(f"{role}_MODEL")
    if url:
        is_own = url.rstrip("/") == route.base_url
    else:  # Nothing says that it is for an address, so it goes to one only with its own model.
        owner = identified(model) if model and model != route.label else (route.provider, route.name)
        is_own = owner == (route.provider, route.name) or (owner[0] == route.provider and not route.base_url)
    if not is_own:
        raise InputError(
            f"{route.api_key_env} is for {url or model}, and is not sent to {route.base_url or route.provider} for "
            f"model {route.label!r}. Set the {role}_ variables for that server, or give the model a key of its own."
        )


def address_variable(provider: str, variables: Mapping[str, str]) -> str | None:
    """A key that belongs to the address in OPENAI_BASE_URL must not be sent to OpenAI."""
    for name in (f"{provider.upper()}_BASE_URL", f"{provider.upper()}_API_BASE"):
        if name in variables:
            try:
                return TypeAdapter(BaseUrl).validate_python(variables[name])
            except ValidationError as error:
                raise InputError(
                    f"{name}: {error.errors()[0]['msg'].removeprefix('Value error, ')}.", "bad_setting"
                ) from None
    return None


def _usually_speaks(provider: str, name: str, base_url: str | None) -> tuple[WireName, ...]:
    if provider != "openai":
        return ("messages",) if provider == "anthropic" else ("gemini",) if provider == "gemini" else ()
    if base_url not in (None, OWN_SERVICE[provider]):
        return ("chat",)
    return ("responses",) if facts_of(provider, name).get("mode") == "responses" else ("chat", "responses")


def _missing_variable(route: Route, variables: Mapping[str, str], usual: str) -> str | None:
    """A server at an address of its own may need no key. If it does, the check before the run finds out."""
    if route.api_key_env:
        return None if route.api_key_env in variables else shown_name(route.api_key_env)
    if route.base_url:
        return None
    if route.provider in OWN_SERVICE:
        return usual
    from trialbox.gateway.translate import missing_keys

    return " or ".join(missing_keys(route))


def shown_name(name: str) -> str:
    """People paste the key itself where its variable's name belongs."""
    return name if (name.isidentifier() and len(name) < 32) or name.isupper() else "the variable that you named"


def key_of(route: Route, variables: Mapping[str, str]) -> str:
    key = variables[route.api_key_env].strip() if route.api_key_env else ""
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{route.api_key_env} holds characters that no key has. Set it again.", "key_refused")
    return key
