import pytest

from trialbox.gateway.routes import resolve_route
from trialbox.settings import Settings

URL = "http://127.0.0.1:1/v1"
KEYS = {"OPENAI_API_KEY": "a", "ANTHROPIC_API_KEY": "b", "GROQ_API_KEY": "c"}


@pytest.mark.parametrize(
    "model, options, variables, expected",
    [
        ("openai/x", {}, KEYS, ("x", None, "OPENAI_API_KEY", ("chat", "responses"))),
        ("openai/org/x", {"base_url": URL + "/"}, {}, ("org/x", URL, None, ("chat",))),
        ("openai/x", {"base_url": URL, "speaks": "chat,messages"}, {}, ("x", URL, None, ("chat", "messages"))),
        ("openai/x", {}, KEYS | {"OPENAI_BASE_URL": URL}, ("x", URL, "OPENAI_API_KEY", ("chat",))),
        ("anthropic/x", {}, KEYS, ("x", None, "ANTHROPIC_API_KEY", ("messages",))),
        ("gemini/x", {}, {"GOOGLE_API_KEY": "d"}, ("x", None, "GOOGLE_API_KEY", ("gemini",))),
        ("openai/gpt-5.5-pro", {}, KEYS, ("gpt-5.5-pro", None, "OPENAI_API_KEY", ("responses",))),
        ("groq/x", {}, KEYS, ("x", None, "GROQ_API_KEY", ())),
        ("gpt-4o", {}, KEYS, ("gpt-4o", None, "OPENAI_API_KEY", ("chat", "responses"))),
        ("lab", {"models": {"lab": {"model": "openai/x", "base_url": URL}}}, {}, ("x", URL, None, ("chat",))),
    ],
)
def test_routes(model, options, variables, expected):
    route = resolve_route(model, Settings(**options), variables)
    assert (route.name, route.base_url, route.api_key_env, route.speaks) == expected
