import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import upstream
from trialbox.core.usage import Usage
from trialbox.gateway.meter import Meter
from trialbox.gateway.reply import Reply, UpstreamError
from trialbox.gateway.wires import WIRES


def metered(name, events, size=1000, newline=b"\n"):
    stream, meter = b"".join(map(upstream.event_bytes, events)).replace(b"\n", newline), Meter()

    async def chunks():
        for start in range(0, len(stream), size):
            yield stream[start : start + size]

    assert asyncio.run(meter.watch(WIRES[name], Reply(True, chunks())).read()) == stream
    return meter.usage


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from(list(WIRES)), st.integers(1, 300), st.sampled_from([b"\n", b"\r\n"]))
def test_counts_do_not_depend_on_where_the_stream_is_cut(name, size, newline):
    usage = metered(name, getattr(upstream, name)(stream=True), size, newline)
    assert usage == Usage(calls=1, input_tokens=1000, cached_tokens=800, output_tokens=100)


@pytest.mark.parametrize("name", WIRES)
def test_a_stream_without_its_last_event_is_broken(name):
    with pytest.raises(UpstreamError, match="ended early"):
        metered(name, getattr(upstream, name)(stream=True)[:1])
