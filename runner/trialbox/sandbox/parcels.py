"""A tree as the frames of a PUT. A large one is sent twice a trial, and nearly the same, so its parcels are kept."""

import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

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

    It is found by the objects that gave it, never by a name or hash that came from a sandbox. So a trial gets nothing
    but what its own entries have given before. They are held weakly, since an agent's hold all that it wrote.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._clear()

    def _clear(self) -> None:
        self._spool, self._entries = Spool(), 0
        self._places: dict[Hashable, Callable[[], Iterator[bytes]]] = {}

    def content(self, entries: Sequence[Entry]) -> Iterator[bytes]:
        key = tuple(weakref.ref(entry.chunks) for entry in entries)
        if place := self._places.get(key):
            return place()
        if sum(entry.size for entry in entries) > MAX_PARCEL:
            return _content(entries)
        data = b"".join(_content(entries))
        with self._lock:
            if self._spool.size > MAX_KEPT or self._entries > MAX_KEPT_ENTRIES:
                self._clear()
            place = self._spool.next(len(data))
            self._spool.write(data)
            self._entries += len(entries)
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
