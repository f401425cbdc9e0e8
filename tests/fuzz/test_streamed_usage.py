import asyncio
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.fuzzing import damaged, mutated, seeded
from support.replies import REPLIES
from support.upstream import event_bytes
from trialbox.core.price import Price
from trialbox.gateway.meter import Meter
from trialbox.gateway.reply import Reply, UpstreamError
from trialbox.gateway.wires import WIRES

PRICE = Price(input=1, cached=0.1, output=2)
QUESTION = "What does this cost?"


def metered(name, pieces, streamed=True):
    """Whether the reply passed as a whole one, and what it used."""
    meter, wire = Meter(), WIRES[name]

    async def chunks():
        for piece in pieces:
            yield piece

    async def post(_request):
        return Reply(streamed, chunks())

    async def read():
        try:
            async for _ in (await meter.send(wire, wire.question(QUESTION), post)).chunks:
                pass
        except UpstreamError:
            return False
        assert isinstance(wire.reply(meter.events.whole()).text, str)
        return True

    return asyncio.run(read()), meter.usage(PRICE)


def stream_of(events):
    return b"".join(b"data: %s\n\n" % json.dumps(event).encode() for event in events)


def require_sane(is_whole, usage):
    assert min(value for _, value in usage if value is not None) >= 0 and math.isfinite(usage.cost_usd or 0)
    assert not is_whole or (usage.calls == 1 and usage.input_tokens and usage.cost_usd), "a call went free"


@pytest.mark.parametrize("name", WIRES)
@seeded(60)
@given(st.data(), st.booleans())
def test_a_reply_of_any_shape_is_counted_or_refused(name, data, streamed):
    reply = data.draw(mutated([REPLIES[name](streamed, rich=True)]))
    require_sane(*metered(name, [stream_of(reply) if streamed else json.dumps(reply).encode()], streamed))


@pytest.mark.parametrize("name", WIRES)
@seeded(40)
@given(st.data(), st.integers(1, 2000))
def test_a_damaged_stream_counts_the_same_wherever_it_is_cut(name, data, size):
    stream = data.draw(damaged(b"".join(map(event_bytes, REPLIES[name](True, rich=True)))))
    require_sane(*(whole := metered(name, [stream])))
    assert metered(name, [stream[at : at + size] for at in range(0, len(stream), size)]) == whole


@pytest.mark.parametrize("name", WIRES)
@pytest.mark.parametrize("depth", [300, 900, 960, 980, 5000])
def test_a_deep_event_breaks_nothing(name, depth):
    stream = stream_of(REPLIES[name](True, rich=True))
    for key in (b'"content": ', b'"text": ', b'"args": ', b'"arguments": '):
        deep = key + b"[" * depth + b"]" * depth + b', "x": '
        require_sane(*metered(name, [stream.replace(b'"usage', b'"no').replace(key, deep)]))
