"""Errors and empty replies in the shapes that providers' own clients and manuals give."""

import http.client
import json
import threading
from contextlib import suppress

import pytest

from support.replies import TEXT
from support.requests import request_in
from trialbox.gateway import transport
from trialbox.gateway.reply import UpstreamError


def choice(**fields):
    return {"choices": [{"index": 0, "message": {"content": ""}, "delta": {}, **fields}]}


@pytest.mark.parametrize(
    "wire, reply",
    [
        ("chat", {"choices": []}),
        ("chat", {"choices": None}),
        ("chat", ["[DONE]"]),
        ("chat", choice(finish_reason="error")),
        ("chat", [choice(finish_reason="insufficient_system_resource"), "[DONE]"]),
        ("chat", choice(finish_reason="stop", error={"code": 502, "message": "Provider disconnected"})),
        ("responses", {"output": [], "status": "cancelled"}),
        ("messages", {"content": None}),
        ("gemini", {"candidates": [], "promptFeedback": {}}),
    ],
)
def test_a_reply_with_no_answer_in_it_is_asked_for_again(trial, upstream, monkeypatch, wire, reply):
    monkeypatch.setattr("trialbox.gateway.retrying._pause", lambda _: 0)
    upstream.override = lambda _: len(upstream.requests) == 1 and (200, reply)
    status, text = trial(wire).ask(wire, stream=isinstance(reply, list))
    assert (status, TEXT in text, len(upstream.requests)) == (200, True, 2)


@pytest.mark.parametrize(
    "wire, reply",
    [
        ("chat", choice(finish_reason="content_filter")),
        ("responses", {"output": [], "status": "incomplete"}),
        ("messages", {"content": [], "stop_reason": "end_turn"}),
        ("gemini", {"promptFeedback": {"blockReason": "SAFETY"}}),
    ],
)
def test_a_model_that_says_nothing_has_answered(trial, upstream, wire, reply):
    upstream.override = lambda _: (200, reply)
    one = trial(wire)
    assert (json.loads(one.ask(wire)[1]), len(upstream.requests), one.access.settle().outage) == (reply, 1, None)


@pytest.mark.parametrize(
    "wire, event, is_outage",
    [
        ("chat", choice(finish_reason="error"), True),
        ("chat", {"error": {"code": 500, "type": "server_error", "message": "Failed to parse a tool call"}}, False),
        ("messages", {"type": "error", "error": {"type": "api_error"}}, True),
        ("messages", {"type": "error", "error": {"type": "timeout_error"}}, True),
        ("messages", {"type": "error", "error": {"type": "billing_error"}}, True),
        ("responses", {"type": "response.failed", "response": {"error": {"code": "server_error"}}}, True),
        ("responses", {"type": "response.failed", "response": {"error": {"code": "invalid_image"}}}, False),
    ],
)
def test_whose_an_error_in_mid_stream_is(trial, upstream, wire, event, is_outage):
    seen = threading.Event()

    def failing(events):
        yield from events[: 1 + next(index for index, one in enumerate(events) if TEXT in str(one))]
        seen.wait(10)
        yield event

    upstream.override = lambda request: request.body.get("stream") and (200, failing(request.reply()))
    one = trial(wire)
    with one.start(*request_in(wire, stream=True)) as response, suppress(http.client.IncompleteRead):
        seen.set()
        response.read()
    assert bool(one.access.settle().outage) == is_outage


@pytest.mark.parametrize("status, attempts", [(402, 1), (401, 1), (524, 4), (498, 4), (429, 8)])
def test_the_account_and_the_way_are_to_blame_though_a_small_call_works(trial, upstream, status, attempts):
    upstream.override = lambda request: request.body.get("max_tokens") != 16 and (status, {})
    one = trial()
    assert (one.ask("chat")[0], len(upstream.requests)) == (status, attempts)
    account = one.access.settle()
    assert (str(status) in account.outage, account.may_pass) == (True, attempts > 1)


def test_a_stream_that_falls_silent_is_asked_for_again(trial, upstream, monkeypatch):
    monkeypatch.setattr(transport, "SILENT_SECONDS", 0.3)
    monkeypatch.setattr("trialbox.gateway.retrying._pause", lambda _: 0)
    done = threading.Event()
    upstream.override = lambda _: len(upstream.requests) == 1 and (200, (e for e in ["{}"] if done.wait(30)))
    one = trial()
    assert TEXT in one.ask("chat", stream=True)[1] and not done.set()
    assert one.access.settle().outage_seconds >= 0.3


@pytest.mark.parametrize(
    "said, is_too_long",
    [
        ('{"type": "request_too_large"}', True),
        ("litellm.ContextWindowExceededError", True),
        ("Input tokens exceed the configured limit of 272000 tokens", True),
        ("`inputs` tokens + `max_new_tokens` must be <= 4096", True),
        ("Current length is 9000 while limit is 8192", True),
        ("This model's maximum prompt length is 131072", True),
        ("This request would exceed your limit of 30,000 input tokens per minute", False),
        ("Quota exceeded for metric: generate_content_input_token_count", False),
    ],
)
def test_a_full_context_in_each_servers_words(said, is_too_long):
    assert UpstreamError(400, said).is_too_long == is_too_long
