from pathlib import Path

import pytest

from trialbox.store.logs import CappedLog


@pytest.mark.parametrize(
    "pieces, kept",
    [
        ([b"abc", b"def"], b"abcdef"),
        ([b"abcdefgh"], b"abcdefgh"),
        ([b"abcdefg", b"hijk"], b"abcd\n[3 bytes left out]\nhijk"),
    ],
)
def test_head_and_tail(pieces, kept):
    with CappedLog(Path("log"), 8) as log:
        for piece in pieces:
            log.write(piece)
    assert Path("log").read_bytes() == kept
