import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.replies import CALLS, REPLIES, TEXT, THOUGHT
from support.upstream import event_bytes
from trialbox.core.price import Price
from trialbox.core.usage import Usage
from trialbox.gateway.meter import Meter
from trialbox.gateway.prices import bundled_price
from trialbox.gateway.reply import Reply, UpstreamError
from trialbox.gateway.wires import WIRES


def metered(name, reply, size=1000, newline=b"\n"):
    streamed, meter = isinstance(reply, list), Meter()
    data = b"".join(map(event_bytes, reply)).replace(b"\n", newline) if streamed else json.dumps(reply).encode()

    async def chunks():
        for start in range(0, len(data), size):
            yield data[start : start + size]

    async def post(_request):
        return Reply(streamed, chunks())

    async def read():
        return await (await meter.send(WIRES[name], {}, post)).read()

    assert asyncio.run(read()) == data
    return meter


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from(list(WIRES)), st.booleans(), st.integers(1, 300), st.sampled_from([b"\n", b"\r\n"]))
def test_what_is_read_does_not_depend_on_where_the_stream_is_cut(name, stream, size, newline):
    meter = metered(name, REPLIES[name](stream, rich=True), size, newline)
    assert meter.usage(None) == Usage(
        calls=1, input_tokens=1000, cached_tokens=800, output_tokens=100, reasoning_tokens=30
    )
    said = WIRES[name].reply(meter.events.whole())
    assert (said.text, said.reasoning) == (TEXT, THOUGHT)
    assert [json.loads(call.arguments) for call in said.calls] == list(CALLS.values())


@pytest.mark.parametrize("name", WIRES)
def test_a_stream_without_its_last_event_is_broken(name):
    with pytest.raises(UpstreamError, match="ended early"):
        metered(name, REPLIES[name](stream=True)[:1])


KEYS = "type role content text parts choices delta message usage output input index tool_calls function id name item"
ANY_JSON = st.recursive(
    st.sampled_from([None, True, -1, 1e308, "", "assistant", "model", "tool_use", "content_block_start", "x_call"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from([*KEYS.split(), "candidates", "functionCall", "functionResponse"]), inner, max_size=4
        )
    ),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(ANY_JSON, max_size=4))
def test_no_shape_of_json_breaks_a_reader(values):
    events = [value for value in values if isinstance(value, dict)]
    for wire in WIRES.values():
        body = dict.fromkeys((wire.conversation, "system", "tools"), values)
        turns = [*wire.turns(body), wire.reply(wire.assemble(events)), *map(wire.reply, events)]
        assert all(isinstance(turn.text + turn.reasoning + turn.answers, str) for turn in turns)
        assert all(wire.usage(wire.counts(event)).tokens >= 0 or wire.is_last(event) for event in events)


@pytest.mark.parametrize(
    "name, counts, expected",
    [
        ("chat", {"prompt_tokens": 90, "completion_tokens": 9, "prompt_cache_hit_tokens": 80}, (90, 80, 0, 9)),
        ("chat", {"prompt_tokens": 90, "completion_tokens": 4, "total_tokens": 99}, (90, 0, 0, 9)),
        ("chat", {"prompt_tokens": 90, "prompt_tokens_details": {"cache_write_tokens": 70}}, (90, 0, 70, 0)),
        ("responses", {"input_tokens": 90, "input_tokens_details": {"cache_write_tokens": 70}}, (90, 0, 70, 0)),
        (
            "messages",
            {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 70},
            (91, 20, 70, 0),
        ),
        (
            "messages",
            {
                "input_tokens": 1,
                "iterations": [
                    {"type": kind, "input_tokens": 5, "output_tokens": 2} for kind in ("message", "compaction")
                ],
            },
            (6, 0, 0, 2),
        ),
        ("gemini", {"promptTokenCount": 80, "toolUsePromptTokenCount": 10, "thoughtsTokenCount": 9}, (90, 0, 0, 9)),
    ],
)
def test_each_providers_convention(name, counts, expected):
    usage = WIRES[name].usage(counts)
    assert (usage.input_tokens, usage.cached_tokens, usage.cache_write_tokens, usage.output_tokens) == expected


def test_cache_writes_cost_their_own_prices():
    counts = {
        "input_tokens": 100,
        "cache_creation_input_tokens": 300,
        "cache_read_input_tokens": 1000,
        "output_tokens": 10,
    }
    meter = metered(
        "messages",
        {
            "content": [],
            "stop_reason": "end_turn",
            "usage": {**counts, "cache_creation": {"ephemeral_1h_input_tokens": 100}},
        },
    )
    price = Price(input=3, cached=0.3, output=15, cache_write=3.75, cache_write_hour=6)
    assert meter.usage(price).cost_usd == pytest.approx((300 + 750 + 600 + 300 + 150) / 1e6)
    assert meter.usage(None).cost_usd is None


@pytest.mark.parametrize("size", [10_000, 400_000], ids=["short", "long"])
@pytest.mark.parametrize(
    "model", ["openai/gpt-5.5", "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-pro", "dashscope/qwen-flash"]
)
def test_bundled_prices_give_the_cost_that_litellm_does(model, size):
    from trialbox.gateway.translate import litellm

    provider, name = model.split("/")
    written = 1000 * (provider == "anthropic")
    details = {"cached_tokens": 4000, "cache_creation_tokens": written}
    theirs = litellm.Usage(prompt_tokens=size, completion_tokens=500, prompt_tokens_details=details)
    expected = sum(litellm.cost_per_token(name, size, 500, custom_llm_provider=provider, usage_object=theirs))
    usage = Usage(calls=1, input_tokens=size, cached_tokens=4000, cache_write_tokens=written, output_tokens=500)
    assert bundled_price(provider, name).of(usage) == pytest.approx(expected)


@pytest.mark.parametrize("model", ["openai/local", "ollama/llama3", "groq/gpt-5.5"])
def test_no_price_is_made_up(model):
    assert bundled_price(*model.split("/")) is None
