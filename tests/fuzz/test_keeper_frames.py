from contextlib import suppress
from itertools import count
from queue import SimpleQueue

from hypothesis import example, given
from hypothesis import strategies as st

from support.fuzzing import damaged, seeded
from trialbox.core.capture import Capture
from trialbox.core.errors import FaultError, RefusedError
from trialbox.core.sandbox import Command
from trialbox.core.tree import FOLDER, Entry, file_of, overlay
from trialbox.sandbox.keeper import frames
from trialbox.sandbox.link import Link
from trialbox.sandbox.transfer import Receiver

SENT = [
    (frames.ENTRY, b"a\0file\0x\0002\0digest"),
    (frames.DATA, b"hi"),
    (frames.LEFT_OUT, b"b\0why"),
    (frames.DONE, b""),
]
ANSWER = b"".join(frames.pack(kind, 0, payload) for kind, payload in SENT)
FRAME = st.builds(
    frames.pack,
    st.integers(0, 20),
    st.integers(0, 1),
    st.lists(st.sampled_from([b"", b"a", b"gone", b"file", b"7", b"\xff"]), max_size=5).map(b"\0".join),
)
WORD = st.text(st.sampled_from("a= \n\t-$*'\"\\é日😀\udcff"), max_size=4)
NAME = WORD.filter(bool)
ENTRY = st.one_of(
    st.just(FOLDER), st.builds(file_of, st.binary(), st.booleans()), NAME.map(lambda to: Entry("link", identity=to))
)
LAYER = st.dictionaries(st.lists(NAME, min_size=1, max_size=3).map("/".join), ENTRY, max_size=1)
numbers = count()


class Replay:
    """A pipe that gives these bytes for the first request, and ends."""

    def __init__(self, stream):
        self.stream, self.queue = stream, SimpleQueue()
        self.receive, self.explain = self.queue.get, lambda: "it ended"
        self.end = self.release = lambda: self.queue.put(b"")

    def send(self, _):
        self.queue.put(self.stream)
        self.end()


@seeded(100)
@given(damaged(ANSWER) | st.lists(FRAME, max_size=4).map(b"".join))
@example(b"A banner that an image's Python prints as it starts\n")
def test_a_damaged_stream_is_a_fault_of_the_sandbox(stream):
    link = Link(Replay(stream))
    link.handlers[0] = Receiver({}).take
    try:
        link.request(frames.GET, 0)
    except FaultError as fault:
        assert fault.owner == "sandbox"
    else:
        assert frames.pack(frames.DONE, 0)[:5] in stream
    finally:
        link.close()


@seeded(40)
@given(st.lists(LAYER, max_size=5).map(lambda layers: overlay(*layers)))
def test_any_tree_comes_back_from_the_keeper(sandbox, tree):
    sandbox.put(folder := f"/tmp/{next(numbers)}", tree)
    back = sandbox.get(folder, {}).tree
    assert back == tree and all(back[path].read() == tree[path].read() for path in tree)


@seeded(40)
@given(st.lists(WORD, min_size=1, max_size=3), st.dictionaries(WORD, WORD, max_size=2))
@example([""], {"": ""})
def test_no_command_ends_the_keeper(sandbox, words, env):
    with suppress(RefusedError):
        sandbox.spawn(Command(words, env)).wait(20)
    printed = Capture(1000)
    assert sandbox.spawn(Command(["printf", r"%s\0", "", *words], {}, printed)).wait(20) == 0
    assert bytes(printed).decode(errors="surrogateescape").split("\0")[1:-1] == words
