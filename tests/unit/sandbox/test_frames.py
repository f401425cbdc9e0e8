import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trialbox.sandbox.keeper import frames


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 255), st.integers(0, 2**32 - 1), st.binary())), st.integers(1, 40))
def test_frames_survive_any_cut(sent, size):
    stream, unpacker = b"".join(frames.pack(*frame) for frame in sent), frames.Unpacker()
    assert [frame for at in range(0, len(stream), size) for frame in unpacker.feed(stream[at : at + size])] == sent


def test_a_huge_frame_is_refused_before_it_is_read():
    with pytest.raises(ValueError, match="a frame of"):
        frames.Unpacker().feed(frames.HEADER.pack(frames.DATA, 0, 1 << 30))
