import http.client
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from support.command import eventually
from support.replies import REPLIES, TEXT, chat
from support.requests import HELLO, WIRES, request_in
from support.upstream import Upstream
from trialbox.core.usage import Usage
from trialbox.gateway.ledger import ESTIMATED
from trialbox.gateway.retrying import asked_pause

CHAT = "/v1/chat/completions"
CALLS = {wire: request_in(wire) for wire in WIRES}
ONE_CALL = Usage(calls=1, input_tokens=1000, cached_tokens=800, output_tokens=100)


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("wire", WIRES)
def test_every_protocol_reaches_every_upstream_pinned_counted_and_priced(trial, upstream, wire, kind, stream):
    one = trial(kind, price="1,0.10,5")
    with Upstream() as elsewhere:
        steering = dict.fromkeys(("base_url", "api_base"), elsewhere.url)
        steering |= {"api_key": "stolen", "mock_response": "mocked", "extra_headers": {"x-evil": "1"}, "made_up": 1}
        status, text = one.ask(wire, stream, **steering)
    assert status == 200 and TEXT in text and ("data: " in text) == stream
    [request] = upstream.requests
    assert request.body.get("model", request.path.rpartition("/")[2].partition(":")[0]) == one.route.name
    assert not elsewhere.requests and not any(
        word in str(request) for word in ("stolen", "mocked", "x-evil", "made_up")
    )
    assert one.key in str(request.headers) and one.access.token not in str(request)
    account = one.access.settle()
    assert (account.usage, account.outage, account.flags) == (
        ONE_CALL.model_copy(update={"cost_usd": 0.00078}),
        None,
        (),
    )


@pytest.mark.parametrize("wire", WIRES)
def test_a_stream_is_not_held_back(trial, upstream, wire, kind):
    seen, was_held = threading.Event(), []

    def slowly(events):
        first = next(index for index, event in enumerate(events) if TEXT in str(event))
        yield from events[: first + 1]
        was_held.append(not seen.wait(10))
        yield from events[first + 1 :]

    upstream.override = lambda request: (200, slowly(request.reply()))
    with trial(kind).start(*request_in(wire, stream=True)) as response:
        assert any(TEXT.encode() in line for line in response)
        seen.set()
        response.read()
    assert was_held == [False]


def test_an_agent_cannot_hide_its_tokens(trial, upstream):
    one = trial()
    one.start(CHAT, {"messages": HELLO, "stream": True, "stream_options": {"include_usage": False}}).close()
    assert one.access.settle().usage == ONE_CALL
    assert upstream.requests[0].body["stream_options"] == {"include_usage": True}


@pytest.mark.parametrize("wire", WIRES)
def test_a_token_serves_its_own_trial_while_that_lasts(trial, upstream, wire):
    first, second = trial(), trial()
    assert second.post(*CALLS[wire], token=first.access.token)[0] == 401
    assert first.post(*CALLS[wire], token=first.key)[0] == 401
    first.access.settle()
    assert first.post(*CALLS[wire])[0] == 401
    assert upstream.requests == []


def test_geminis_other_ways_to_ask(trial, upstream):
    one, (_, body) = trial(), CALLS["gemini"]
    [reply] = json.loads(one.post(f"/v1/models/m:streamGenerateContent?key={one.access.token}", body, token="no")[1])
    assert reply["candidates"][0]["content"]["parts"] == [{"text": TEXT}]
    assert json.loads(one.post("/v1beta/models/m:countTokens", body)[1]) == {"totalTokens": 2}
    upstream.override = lambda request: (200, {"totalTokens": 7})
    assert json.loads(trial("gemini").post("/v1beta/models/m:countTokens", body)[1]) == {"totalTokens": 7}
    assert upstream.requests[-1].path == "/v1beta/models/gemini-3.8-flash:countTokens"


@pytest.mark.parametrize("status", [400, 401, 500])
@pytest.mark.parametrize("wire", CALLS)
def test_an_error_never_shows_the_key(trial, upstream, wire, status):
    upstream.override = lambda request: (status, {"error": {"message": f"no: {request.headers['authorization']}"}})
    one = trial()
    answered, text = one.post(*CALLS[wire])
    assert answered == status and json.loads(text)["error"]["message"]
    assert one.key not in f"{text} {one.log} {one.access.settle()}"


@pytest.mark.parametrize("wire", WIRES)
def test_a_passing_error_is_retried_here(trial, upstream, wire, kind):
    upstream.override = lambda request: {1: (429, {}), 2: (500, {})}.get(len(upstream.requests))
    one = trial(kind)
    assert one.ask(wire, stream=True)[0] == 200
    account = one.access.settle()
    assert (account.usage.tokens, account.outage, json.loads(one.log[0])["retried"]) == (1100, None, [429, 500])


@pytest.mark.parametrize("opening", [[], [{"type": "error", "error": {"type": "overloaded_error"}}]])
@pytest.mark.parametrize("wire", ["messages", "chat"])
def test_a_stream_that_fails_before_its_first_event_is_retried(trial, upstream, wire, opening):
    upstream.override = lambda request: len(upstream.requests) == 1 and (200, opening)
    one = trial("messages")
    status, text = one.ask(wire, stream=True)
    assert (status, TEXT in text, "overloaded" in text, one.access.settle().usage.calls) == (200, True, False, 1)


def test_the_pause_that_the_provider_asks_for_is_kept(trial, upstream):
    times = []
    upstream.override = lambda _: (
        times.append(time.monotonic()) or (len(times) == 1 and (429, {}, [("retry-after", "1")]))
    )
    one = trial()
    assert one.ask("chat")[0] == 200
    assert times[1] - times[0] >= 1 and one.access.settle().model_seconds >= 1


def test_every_way_to_ask_for_a_pause():
    assert asked_pause({"retry-after-ms": "1500", "retry-after": "2"}, "") == 1.5
    assert 0 < asked_pause({"retry-after": formatdate(time.time() + 90, usegmt=True)}, "") <= 90
    assert asked_pause({}, '{"error": {"details": [{"retryDelay": "37s"}]}}') == 37
    assert asked_pause({"retry-after": "soon"}, "") is None


def test_a_spent_quota_is_the_providers_and_is_not_retried(trial, upstream):
    upstream.override = lambda request: (429, {"error": {"code": "insufficient_quota"}})
    one = trial()
    one.ask("chat")
    account = one.access.settle()
    assert (len(upstream.requests), bool(account.outage), account.may_pass) == (1, True, False)


@pytest.mark.parametrize("status", [400, 403, 500])
def test_an_error_is_the_providers_only_if_a_plain_call_fails_too(trial, upstream, status):
    upstream.override = lambda request: request.body["messages"] == HELLO and (status, {})
    provoked, outage = trial(), trial()
    assert provoked.post(*CALLS["chat"])[0] == outage.post(*CALLS["chat"])[0] == status
    assert provoked.access.settle().outage is None
    upstream.override = lambda request: (status, {})
    assert str(status) in outage.access.settle().outage


def test_an_error_inside_a_stream_is_seen(trial, upstream):
    upstream.override = lambda request: (
        200,
        [request.reply()[0], {"type": "error", "error": {"type": "overloaded_error"}}],
    )
    one = trial("messages")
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


@pytest.mark.parametrize("kind", REPLIES)
@pytest.mark.parametrize("wire", WIRES)
def test_a_stream_that_breaks_is_an_outage_and_is_still_counted(trial, upstream, wire, kind):
    def up_to_the_text(events):
        yield from events[: 1 + next(index for index, event in enumerate(events) if TEXT in str(event))]
        seen.wait(10)

    upstream.override = lambda request: (200, up_to_the_text(request.reply()))
    one, seen = trial(kind, price="1,0.10,5"), threading.Event()
    with one.start(*request_in(wire, stream=True)) as response, pytest.raises(http.client.IncompleteRead):
        assert any(TEXT.encode() in line for line in response)
        seen.set()
        response.read()
    account = one.access.settle()
    assert "the stream ended early" in account.outage and account.flags == (ESTIMATED,)
    known = 1000 if kind in ("messages", "gemini") else 2  # These two count the input at the start.
    usage = account.usage
    assert (usage.calls, usage.estimated_calls, usage.input_tokens, usage.output_tokens) == (1, 1, known, 3)
    assert usage.cost_usd > 0


@pytest.mark.parametrize("wire", WIRES)
def test_a_server_that_gives_no_counts_is_never_free(trial, upstream, wire):
    upstream.override = lambda request: (200, [*chat(stream=True)[:2], "[DONE]"])
    one = trial(price="1,1,1")
    one.ask(wire, stream=True)
    account = one.access.settle()
    assert account.usage == Usage(calls=1, input_tokens=2, output_tokens=3, cost_usd=5e-6, estimated_calls=1)
    assert account.flags == (ESTIMATED,)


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


@pytest.mark.parametrize("wire", WIRES)
def test_a_refusal_inside_a_stream_is_retried_and_costs_nothing(trial, upstream, wire):
    def refusing(request):
        failed = {"type": "response.failed", "response": {"error": {"code": "rate_limit_exceeded", "message": "Wait."}}}
        return len(upstream.requests) == 1 and (200, [request.reply()[0], failed])

    upstream.override = refusing
    one = trial("responses")
    status, text = one.ask(wire, stream=True)
    assert (status, TEXT in text, "rate_limit" in text, one.access.settle().usage) == (200, True, False, ONE_CALL)


def test_the_opening_of_a_stream_is_held_only_briefly(trial, upstream):
    seen = threading.Event()
    upstream.override = lambda request: (200, (e for e in request.reply() if not e["sequence_number"] or seen.wait(30)))
    with trial("responses").start(*request_in("responses", stream=True)) as response:
        assert b"response.created" in response.readline() and not seen.set() and TEXT.encode() in response.read()


@pytest.mark.parametrize(
    "error, is_outage",
    [
        ({"code": 429, "message": "Slow down"}, True),
        ({"type": "invalid_request_error", "wrote": "rate_limit()"}, False),
    ],
)
def test_an_error_in_a_stream_is_known_by_its_code_and_not_its_words(trial, upstream, error, is_outage):
    upstream.override = lambda request: request.body.get("stream") and (200, [request.reply()[0], {"error": error}])
    one = trial()
    one.ask("chat", stream=True)
    assert bool(one.access.settle().outage) == is_outage


def test_a_whole_call_that_the_trials_end_cuts_off_is_counted(trial, upstream):
    done = threading.Event()
    upstream.override = lambda request: request.body["messages"] == HELLO and not done.wait(30)
    one = trial()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(one.ask, "chat")
        assert eventually(lambda: upstream.requests)
        assert one.access.settle().usage == Usage(calls=1, input_tokens=2, estimated_calls=1)
    done.set()


def test_a_request_of_very_many_values_is_refused_unread(trial, upstream):
    assert (trial().post(CHAT, {"messages": [{}] * 600_000})[0], upstream.requests) == (413, [])
