"""Trees as frames, and frames as trees."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import cast

from trialbox.core.sandbox import Snapshot
from trialbox.core.spool import Spool
from trialbox.core.tree import Entry, Kind, Tree
from trialbox.sandbox.keeper import frames

MAX_LISTED = 500
"""Entries in a frame. It has room for so many of the longest paths."""


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def listing(items: Iterable[tuple[str, Entry]]) -> bytes:
    """The payload of an ENTRY frame."""
    rows = [f"{path}\0{entry.kind}\0{'x' * entry.executable}\0{entry.size}\0{entry.identity}" for path, entry in items]
    return encode("\0".join(rows))


def known_frames(channel: int, tree: Tree) -> Iterator[bytes]:
    items = iter(tree.items())
    while payload := listing(islice(items, MAX_LISTED)):
        yield frames.pack(frames.ENTRY, channel, payload)


def data_frames(channel: int, data: bytes) -> Iterator[bytes]:
    for start in range(0, len(data), frames.CHUNK):
        yield frames.pack(frames.DATA, channel, data[start : start + frames.CHUNK])


def left_out_note(payload: bytes) -> str:
    path, reason = payload.decode(errors="surrogateescape").split("\0")
    return f"{path[:200]!r}: {reason}"


class Receiver:
    """Builds the tree that a GET describes. No name from the sandbox ever becomes a path on the host."""

    def __init__(self, known: Tree) -> None:
        self._tree = dict(known)
        self._left_out: list[str] = []
        self._spool = Spool()

    def take(self, kind: int, payload: bytes) -> None:
        if kind == frames.DATA:
            self._spool.write(payload)
            return
        path, *fields = payload.decode(errors="surrogateescape").split("\0")
        if kind == frames.LEFT_OUT:
            self._left_out.append(left_out_note(payload))
        elif fields[0] == "gone":
            del self._tree[path]
        else:
            size = int(fields[2])
            self._tree[path] = Entry(cast(Kind, fields[0]), bool(fields[1]), size, fields[3], self._spool.next(size))

    def snapshot(self) -> Snapshot:
        return Snapshot(self._tree, self._left_out)
