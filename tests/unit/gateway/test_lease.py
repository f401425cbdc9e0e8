import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from support.upstream import TEXT, Upstream, chat
from trialbox.core.usage import Usage

HELLO = [{"role": "user", "content": "hello"}]
CHAT = "/v1/chat/completions"
CALLS = {
    "chat": (CHAT, {"model": "other", "messages": HELLO}),
    "responses": ("/v1/responses", {"model": "other", "input": HELLO}),
    "messages": ("/v1/messages?beta=true", {"model": "other", "messages": HELLO, "max_tokens": 99}),
}
ONE_CALL = Usage(calls=1, input_tokens=1000, cached_tokens=800, output_tokens=100)
UPSTREAMS = {
    "the same": lambda wire: ({"speaks": (wire,)}, CALLS[wire][0].partition("?")[0]),
    "chat only": lambda wire: ({"speaks": ("chat",)}, CHAT),
    "anthropic": lambda wire: ({"speaks": ("messages",), "provider": "anthropic"}, "/v1/messages"),
}


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("kind", UPSTREAMS)
@pytest.mark.parametrize("wire", CALLS)
def test_every_protocol_reaches_every_upstream_pinned_and_counted(trial, upstream, wire, kind, stream):
    route, upstream_path = UPSTREAMS[kind](wire)
    one, (path, body) = trial(**route), CALLS[wire]
    with Upstream() as elsewhere:
        steering = dict.fromkeys(("base_url", "api_base"), elsewhere.url)
        steering |= {"api_key": "stolen", "mock_response": "mocked", "extra_headers": {"x-evil": "1"}, "made_up": 1}
        status, text = one.post(path, {**body, **steering, "stream": stream})
    assert status == 200 and TEXT in text and ("data: " in text) == stream
    [request] = upstream.requests
    assert (request.path, request.body["model"], elsewhere.requests) == (upstream_path, "pinned", [])
    assert not {*steering, "x-evil"} & {*request.body, *request.headers}
    assert one.key in str(request.headers) and one.access.token not in str(request.headers)
    account = one.access.settle()
    assert (account.usage, account.outage, account.flags) == (ONE_CALL, None, ())


def test_a_stream_is_not_held_back(trial, upstream):
    seen = threading.Event()

    def slowly():
        first, *rest = chat(stream=True)
        yield first
        assert seen.wait(30)
        yield from rest

    upstream.override = lambda request: (200, slowly())
    with trial().start(CHAT, {"messages": HELLO, "stream": True}) as response:
        assert TEXT.encode() in response.readline()
        seen.set()
        assert response.read().endswith(b"[DONE]\n\n")


def test_an_agent_cannot_hide_its_tokens(trial, upstream):
    one = trial()
    one.start(CHAT, {"messages": HELLO, "stream": True, "stream_options": {"include_usage": False}}).close()
    assert one.access.settle().usage == ONE_CALL
    assert upstream.requests[0].body["stream_options"] == {"include_usage": True}


def test_a_token_serves_its_own_trial_while_that_lasts(trial, upstream):
    first, second = trial(), trial()
    assert second.post(*CALLS["chat"], token=first.access.token)[0] == 401
    assert first.post(*CALLS["chat"], token=first.key)[0] == 401
    first.access.settle()
    assert first.post(*CALLS["chat"])[0] == 401
    assert upstream.requests == []


def test_the_step_limit_holds_under_parallel_calls(trial, upstream):
    one = trial(steps=3)
    body = {"messages": [{"role": "user", "content": "x" * 1_000_000}]}
    with ThreadPoolExecutor(12) as pool:
        statuses = sorted(pool.map(lambda _: one.post(CHAT, body)[0], range(12)))
    assert statuses == [200] * 3 + [402] * 9
    assert one.limits and len(upstream.requests) == one.access.settle().usage.calls == 3


@pytest.mark.parametrize("status", [400, 401, 500])
@pytest.mark.parametrize("wire", CALLS)
def test_an_error_never_shows_the_key(trial, upstream, wire, status):
    upstream.override = lambda request: (status, {"error": {"message": f"no: {request.headers['authorization']}"}})
    one = trial()
    answered, text = one.post(*CALLS[wire])
    assert answered == status and json.loads(text)["error"]["message"]
    assert one.key not in f"{text} {one.log} {one.access.settle()}"


def test_a_passing_error_is_retried_here(trial, upstream):
    upstream.override = lambda request: len(upstream.requests) < 3 and (429, {})
    one = trial()
    assert one.post(*CALLS["chat"])[0] == 200
    account = one.access.settle()
    assert (account.usage, account.outage) == (ONE_CALL, None)


@pytest.mark.parametrize("status", [400, 403, 500])
def test_an_error_is_the_providers_only_if_a_plain_call_fails_too(trial, upstream, status):
    upstream.override = lambda request: request.body["messages"] == HELLO and (status, {})
    provoked, outage = trial(), trial()
    assert provoked.post(*CALLS["chat"])[0] == outage.post(*CALLS["chat"])[0] == status
    assert provoked.access.settle().outage is None
    upstream.override = lambda request: (status, {})
    assert str(status) in outage.access.settle().outage


def test_an_error_inside_a_stream_is_seen(trial, upstream):
    upstream.override = lambda request: (200, [{"type": "error", "error": {"type": "overloaded_error"}}])
    one = trial(speaks=("messages",))
    one.post("/v1/messages", {"messages": HELLO, "stream": True})
    assert "overloaded" in one.access.settle().outage


@pytest.mark.parametrize("body", [b"{", b"[]", b"null", b"\xff", b"[" * 100_000])
def test_a_malformed_request_is_the_agents(trial, upstream, body):
    one = trial()
    assert one.post(CHAT, body)[0] == 400
    assert (upstream.requests, one.access.settle().outage) == ([], None)


def test_other_paths_go_nowhere(trial, upstream):
    one = trial()
    assert one.post("/v1/files", {})[0] == 404
    assert json.loads(one.post("/v1/messages/count_tokens", {"messages": HELLO})[1])["input_tokens"] > 0
    assert (upstream.requests, one.access.settle().usage.calls) == ([], 0)


def test_revoking_cuts_a_call_in_flight(trial, upstream):
    done = threading.Event()
    upstream.override = lambda request: (200, (event for event in chat(True) if event != "[DONE]" or done.wait(30)))
    one = trial()
    with one.start(CHAT, {"messages": HELLO, "stream": True}) as response:
        one.access.revoke()
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            response.read()
    done.set()


@pytest.mark.parametrize("wire", CALLS)
def test_a_stream_that_breaks_is_an_outage_in_every_protocol(trial, upstream, wire):
    upstream.override = lambda request: (200, chat(stream=True)[:1])
    one, (path, body) = trial(), CALLS[wire]
    with suppress(http.client.IncompleteRead):
        assert one.post(path, {**body, "stream": True})[0] == 502
    assert "the stream ended early" in one.access.settle().outage


@pytest.mark.parametrize("wire", CALLS)
def test_missing_counts_are_flagged_and_never_estimated(trial, upstream, wire):
    upstream.override = lambda request: (200, [*chat(stream=True)[:2], "[DONE]"])
    one, (path, body) = trial(), CALLS[wire]
    one.post(path, {**body, "stream": True})
    account = one.access.settle()
    assert account.usage == Usage(calls=1) and "too low" in account.flags[0]


@pytest.mark.parametrize("recovers", [True, False])
def test_a_call_that_never_returns_is_an_outage_if_the_model_is_gone(trial, upstream, recovers):
    done = threading.Event()
    stalls = (event for event in chat(True) if event != "[DONE]" or done.wait(30))
    upstream.override = lambda request: (200, stalls) if request.body.get("stream") else not recovers and (500, {})
    one = trial()
    with one.start(CHAT, {"messages": HELLO, "stream": True}):
        assert (one.access.settle().outage is None) == recovers
    done.set()


@pytest.mark.parametrize("status", [400, 429, 500])
def test_a_full_context_is_the_agents(trial, upstream, status):
    upstream.override = lambda request: (status, {"error": {"message": "Request too large for this model"}})
    one = trial()
    assert one.post(*CALLS["messages"])[0] == status
    account = one.access.settle()
    assert (account.outage, account.refusal, len(upstream.requests)) == (None, None, 1)
