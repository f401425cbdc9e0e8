import pytest

from support.requests import WIRES
from trialbox.core.errors import InputError

OWN = {
    "chat": {"temperature": 1.5, "top_p": 0.1, "reasoning_effort": "low", "max_completion_tokens": 77},
    "responses": {"temperature": 1.5, "top_p": 0.1, "reasoning": {"effort": "low"}, "max_output_tokens": 77},
    "messages": {"temperature": 0.9, "top_k": 3, "thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}},
    "gemini": {"generation_config": {"top_p": 0.1, "topK": 3, "thinking_config": {"thinking_budget": 5}}},
}
SETTINGS = (
    "temperature top_p top_k reasoning_effort reasoning thinking output_config generationConfig max_tokens "
    "max_completion_tokens max_output_tokens"
)


def settings_in(request):
    found = {name: request.body[name] for name in SETTINGS.split() if name in request.body}
    return found | ({"reasoning": found["reasoning"]["effort"]} if "reasoning" in found else {})


@pytest.mark.parametrize(
    "kind, options, expected",
    [
        ("chat", {}, {"reasoning_effort": "high", "temperature": 0, "max_tokens": 9000}),
        ("litellm", {}, {"reasoning_effort": "high", "temperature": 0, "max_tokens": 9000}),
        ("responses", {}, {"reasoning": "high", "temperature": 0, "max_output_tokens": 9000}),
        (
            "messages",
            {"temperature": None},
            {"thinking": {"type": "enabled", "budget_tokens": 4096}, "max_tokens": 9000},
        ),
        ("messages", {"reasoning_effort": "none"}, {"temperature": 0, "max_tokens": 9000}),
        (
            "messages",
            {"temperature": None, "model": "anthropic/claude-opus-5"},
            {
                "thinking": {"type": "adaptive", "display": "summarized"},
                "output_config": {"effort": "high"},
                "max_tokens": 9000,
            },
        ),
        (
            "litellm claude",
            {"temperature": None},
            {"thinking": {"type": "enabled", "budget_tokens": 4096}, "max_tokens": 9000},
        ),
        (
            "gemini",
            {},
            {
                "generationConfig": {
                    "thinkingConfig": {"thinkingLevel": "high", "includeThoughts": True},
                    "temperature": 0,
                    "maxOutputTokens": 9000,
                }
            },
        ),
    ],
)
@pytest.mark.parametrize("wire", WIRES)
def test_the_upstream_gets_the_same_settings_from_every_agent(trial, upstream, wire, kind, options, expected):
    one = trial(kind, **{"reasoning_effort": "high", "temperature": 0, "max_output_tokens": 9000} | options)
    assert one.ask(wire, **OWN[wire])[0] == one.ask(wire)[0] == 200
    assert list(map(settings_in, upstream.requests)) == [expected] * 2


def test_with_nothing_imposed_an_agent_keeps_its_own(trial, upstream):
    trial().ask("chat", **OWN["chat"])
    assert settings_in(upstream.requests[0]) == OWN["chat"]


def test_an_imposed_setting_is_never_dropped(trial, upstream):
    with pytest.raises(InputError, match=r"cannot be given these settings.*reasoning_effort"):
        trial(model="groq/plain", reasoning_effort="high")
    upstream.override = lambda request: "reasoning_effort" in request.body and (400, {"error": "no reasoning_effort"})
    assert trial(reasoning_effort="high").ask("gemini")[0] == 400


@pytest.mark.parametrize(
    "imposed, expected",
    [
        ({"max_output_tokens": 8000}, {"max_tokens": 8000, "thinking": {"type": "enabled", "budget_tokens": 7999}}),
        ({"max_output_tokens": 500}, {"max_tokens": 500}),
        ({"temperature": 0}, {"max_tokens": 32000, "temperature": 0}),
    ],
)
def test_an_agents_own_thinking_gives_way(trial, upstream, imposed, expected):
    trial("messages", **imposed).ask("messages", max_tokens=32000, thinking={"type": "enabled", "budget_tokens": 31999})
    assert settings_in(upstream.requests[0]) == expected
