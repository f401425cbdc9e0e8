"""Reads a reply as it passes: its token counts, any error inside it, and whether it came to its end."""

import json
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from trialbox.core.usage import Usage
from trialbox.gateway.reply import UNREACHABLE, Reply, UpstreamError
from trialbox.gateway.wires import Wire

_LAST_EVENT = re.compile(
    rb'^data: ?\[DONE\]|"finish_reason": ?"\w|"type": ?"(message_stop|response\.(completed|incomplete))"'
)


class Meter:
    """For one call."""

    def __init__(self) -> None:
        self._wire: Wire | None = None
        self._counts: dict[str, Any] = {}
        self._error, self._ended = "", False

    @property
    def usage(self) -> Usage:
        """No call is counted until the upstream has accepted one."""
        return self._wire.usage(self._counts) if self._wire else Usage()

    def watch(self, wire: Wire, reply: Reply) -> Reply:
        """The same reply, except that reading it raises an UpstreamError at the end if it was not whole."""
        self._wire, self._counts, self._error, self._ended = wire, {}, "", False
        return replace(reply, chunks=self._chunks(wire, reply))

    async def _chunks(self, wire: Wire, reply: Reply) -> AsyncGenerator[bytes, None]:
        unread = bytearray()
        async with aclosing(reply.chunks) as chunks:
            async for chunk in chunks:
                unread += chunk
                if reply.streamed and b"\n" in chunk:
                    *lines, unread = unread.split(b"\n")
                    for line in lines:
                        self._read_line(line)
                yield chunk
        if reply.streamed:
            self._read_line(unread)
        else:
            self._ended = wire.answer in self._read(unread)
        if self._error:
            raise UpstreamError(529 if re.search("overloaded|rate_limit", self._error) else 500, self._error)
        if not self._ended:
            problem = "the stream ended early" if reply.streamed else f"not a model's reply: {bytes(unread[:60])!r}"
            raise UpstreamError(UNREACHABLE, problem)

    def _read_line(self, line: bytearray) -> None:
        self._ended = self._ended or bool(_LAST_EVENT.search(line))
        if b'"usage"' in line or b'"error"' in line:
            self._read(line.removeprefix(b"data:"))

    def _read(self, text: bytearray) -> dict[str, Any]:
        try:
            event = json.loads(text)
        except ValueError:
            return {}
        if not isinstance(event, dict):
            return {}
        for holder in (event, event.get("response"), event.get("message")):
            if isinstance(holder, dict):
                if isinstance(usage := holder.get("usage"), dict):
                    # Later counts are running totals, and may repeat only some of the earlier ones.
                    self._counts |= {name: count for name, count in usage.items() if count is not None}
                if holder.get("error") or holder.get("type") == "error":
                    self._error = json.dumps(holder.get("error") or holder)
        return event
