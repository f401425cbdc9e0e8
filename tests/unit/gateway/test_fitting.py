import json

import pytest

from support.requests import HELLO, WIRES
from trialbox.gateway.from_gemini import as_chat
from trialbox.gateway.wires import WIRES as PROTOCOLS

LIMITS = {
    "chat": {"max_tokens": 32000},
    "responses": {"max_output_tokens": 32000},
    "messages": {"max_tokens": 32000},
    "gemini": {"generationConfig": {"maxOutputTokens": 32000}},
}


def refusal(message):
    return 400, {"error": {"message": message}}


@pytest.mark.parametrize("wire", WIRES)
def test_only_a_translated_request_loses_a_setting_that_the_server_refuses(trial, upstream, wire):
    upstream.override = lambda request: "top_p" in request.body and refusal("Unsupported: 'top_p'")
    one, fits = trial(), wire != "chat"
    setting = {"generationConfig": {"topP": 0.9}} if wire == "gemini" else {"top_p": 0.9}
    assert [one.ask(wire, **setting)[0] for _ in range(2)] == [200 if fits else 400] * 2
    assert len(upstream.requests) == 2 + fits and ("field top_p" in json.loads(one.log[1])["removed"]) == fits


@pytest.mark.parametrize(
    "kind, message",
    [
        (
            "chat",
            "'max_tokens' or 'max_completion_tokens' is too large: 32000. This model's maximum context length is 9",
        ),
        ("chat", "This model's maximum context length is 32768 tokens (893 in the messages, 32000 in the completion)"),
        ("messages", "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens"),
    ],
)
@pytest.mark.parametrize("wire", WIRES)
def test_asking_for_room_for_a_long_reply_decides_no_trial(trial, upstream, wire, kind, message):
    upstream.override = lambda request: PROTOCOLS[kind].output_limit(request.body) > 8192 and refusal(message)
    one = trial(kind)
    assert [one.ask(wire, **LIMITS[wire])[0] for _ in range(2)] == [200, 200] and len(upstream.requests) == 3


@pytest.mark.parametrize("kind", ["chat", "litellm"])
def test_a_lesson_that_does_not_help_is_tried_once_and_forgotten(trial, upstream, kind):
    upstream.override = lambda request: refusal("The reasoning_content must be passed back.")
    one = trial(kind)
    thought = {"role": "model", "parts": [{"text": "'reasoning_content':", "thought": True}, {"text": "Yes."}]}
    assert [one.ask("gemini", contents=[thought, {"parts": [{"text": "Go on."}]}])[0] for _ in range(2)] == [400] * 2
    assert len(upstream.requests) == 4
    assert (
        kind != "chat"
        or ["reasoning_content" in sent.body["messages"][0] for sent in upstream.requests] == [True, False] * 2
    )


def test_caching_is_switched_on_whatever_the_text_says(trial, upstream):
    trial("messages").ask("chat", messages=[*HELLO, {"role": "user", "content": "{'cache_control': 1}"}])
    assert upstream.requests[0].body["cache_control"] == {"type": "ephemeral"}


def test_googles_schemas_become_json_schemas():
    given = {"type": "ARRAY", "minItems": "1", "items": {"type": "STRING", "nullable": True}}
    body, removed = {"generationConfig": {"responseSchema": given, "candidateCount": 2}}, []
    schema = as_chat(body, removed)["response_format"]["json_schema"]["schema"]
    assert (schema, removed) == (
        {"type": "array", "minItems": 1, "items": {"type": ["string", "null"]}},
        ["field candidateCount"],
    )
