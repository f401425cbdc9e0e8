"""Reads a reply as it passes: what it says, its token counts, any error inside it, and whether it came to its end."""

import json
from contextlib import suppress

from trialbox.gateway.wires import Json, Wire
from trialbox.gateway.wires.base import tables


class Events:
    def __init__(self, wire: Wire, streamed: bool) -> None:
        self.wire, self.streamed = wire, streamed
        self.counts: Json = {}
        self.error: object = None
        self.ended = False
        self.unread = bytearray()
        self._events: list[Json] = []

    def __bool__(self) -> bool:
        return bool(self._events)

    @property
    def is_opening(self) -> bool:
        """Whether the stream has so far only said that it exists."""
        return 0 < len(self._events) < 4 and all(event.get("type") in self.wire.openings for event in self._events)

    def feed(self, chunk: bytes) -> list[Json]:
        """Returns the events that the chunk completes."""
        self.unread += chunk
        if not self.streamed or b"\n" not in chunk:
            return []
        *lines, self.unread = self.unread.split(b"\n")
        known = len(self._events)
        for line in lines:
            if line.startswith(b"data:"):
                self._read(line[5:])
        return self._events[known:]

    def end(self) -> None:
        if self.streamed:
            self.feed(b"\n")
        elif not self._events:
            self._read(self.unread)
            self.ended = any(map(self.wire.is_answer, self._events))

    def whole(self) -> Json:
        return self.wire.assemble(self._events) if self.streamed else next(iter(self._events), {})

    def _read(self, data: bytearray) -> None:
        if data.strip() == b"[DONE]":
            self.ended = self.ended or any(map(self.wire.is_answer, self._events))
            return
        with suppress(ValueError, RecursionError):
            for event in tables(json.loads(data)):
                self._events.append(event)
                # Later counts are running totals, and may repeat only some of the earlier ones.
                self.counts |= {key: n for key, n in self.wire.counts(event).items() if n or key not in self.counts}
                self.ended = self.ended or self.wire.is_last(event)
                self.error = self.wire.error(event) or self.error
