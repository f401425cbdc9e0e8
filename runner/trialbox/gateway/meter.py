"""Reads the token counts, and any error, from a reply as it passes."""

import json
from typing import Any

from trialbox.core.results import Usage
from trialbox.gateway.wires import Wire


class Meter:
    def __init__(self, wire: Wire, streamed: bool) -> None:
        self._wire, self._streamed = wire, streamed
        self._unread = bytearray()
        self._counts: dict[str, Any] = {}
        self.error = ""

    def feed(self, chunk: bytes) -> None:
        self._unread += chunk
        if self._streamed and b"\n" in chunk:
            *lines, self._unread = self._unread.split(b"\n")
            for line in lines:
                self._read(line)

    def finish(self) -> Usage:
        self._read(self._unread)
        return self._wire.usage(self._counts)

    @property
    def reported(self) -> bool:
        return bool(self._counts)

    def _read(self, text: bytearray) -> None:
        if b'"usage"' not in text and b'"error"' not in text:
            return
        try:
            event = json.loads(text.removeprefix(b"data:"))
            holders = [event, event.get("response") or {}, event.get("message") or {}]
        except (ValueError, AttributeError):
            return
        for holder in holders:
            if isinstance(holder, dict):
                if isinstance(usage := holder.get("usage"), dict):
                    # Later counts are running totals, and may repeat only some of the earlier ones.
                    self._counts |= {name: count for name, count in usage.items() if count is not None}
                if holder.get("error") or holder.get("type") == "error":
                    self.error = json.dumps(holder.get("error") or holder)
