from hypothesis import given, settings
from hypothesis import strategies as st

from support import upstream
from trialbox.core.results import Usage
from trialbox.gateway.meter import Meter
from trialbox.gateway.wires import WIRES


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from(list(WIRES)), st.integers(1, 300), st.sampled_from([b"\n", b"\r\n"]))
def test_counts_do_not_depend_on_where_the_stream_is_cut(name, size, newline):
    stream = b"".join(map(upstream.event_bytes, getattr(upstream, name)(stream=True))).replace(b"\n", newline)
    meter = Meter(WIRES[name], streamed=True)
    for start in range(0, len(stream), size):
        meter.feed(stream[start : start + size])
    assert (meter.finish(), meter.error) == (
        Usage(calls=1, input_tokens=1000, cached_tokens=800, output_tokens=100),
        "",
    )
