"""A tree as the frames of a PUT. A large one is sent twice a trial, and nearly the same, so its parcels are kept."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence

from trialbox.core.limits import MB
from trialbox.core.spool import Spool
from trialbox.core.tree import Entry, Tree
from trialbox.sandbox.keeper import frames
from trialbox.sandbox.transfer import MAX_LISTED, data_frames, listing

LARGE_TREE, USUAL_PARCEL = 1000, 64
"""In entries."""
MAX_PARCEL, MAX_KEPT, MAX_KEPT_ENTRIES = 4 * MB, 256 * MB, 200_000


class Depot:
    """Content that has been read and checked once.

    It is found by the entry objects themselves, never by a name or hash that came from a sandbox. So a trial gets
    nothing but what its own entries have given before.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._clear()

    def _clear(self) -> None:
        self._spool = Spool()
        self._held: list[Entry] = []  # While they live, no other object can have their ids.
        self._places: dict[tuple[int, ...], Callable[[], Iterator[bytes]]] = {}

    def content(self, entries: Sequence[Entry]) -> Iterator[bytes]:
        key = tuple(map(id, entries))
        if place := self._places.get(key):
            return place()
        if sum(entry.size for entry in entries) > MAX_PARCEL:
            return _content(entries)
        data = b"".join(_content(entries))
        with self._lock:
            if self._spool.size > MAX_KEPT or len(self._held) > MAX_KEPT_ENTRIES:
                self._clear()
            place = self._spool.next(len(data))
            self._spool.write(data)
            self._held += entries
            self._places[key] = place
        return iter((data,))


_DEPOT = Depot()


def _content(entries: Sequence[Entry]) -> Iterator[bytes]:
    return (chunk for entry in entries for chunk in entry.chunks())


def _parcels(paths: Iterable[str]) -> Iterator[list[str]]:
    """Each ends where a path's hash says, so a new or deleted file alters no parcel but its own."""
    parcel: list[str] = []
    for path in paths:
        parcel.append(path)
        if not hash(path) % USUAL_PARCEL or len(parcel) == MAX_LISTED:
            yield parcel
            parcel = []
    yield parcel


def put_frames(channel: int, tree: Tree) -> Iterator[bytes]:
    content = _DEPOT.content if len(tree) >= LARGE_TREE else _content
    for paths in _parcels(sorted(tree)):
        entries = [tree[path] for path in paths]
        yield frames.pack(frames.ENTRY, channel, listing(zip(paths, entries, strict=True)))
        for chunk in content(entries):
            yield from data_frames(channel, chunk)
