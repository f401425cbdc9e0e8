"""What comes back from a model, by either route."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass

EVENTS, JSON = "text/event-stream", "application/json"
UNREACHABLE = 502
OUTAGES = (408, 429, 502, 503, 504, 529)
"""Statuses that say nothing about the request itself."""


@dataclass(frozen=True)
class Reply:
    streamed: bool
    chunks: AsyncGenerator[bytes, None]
    scripted: bool = False


class UpstreamError(Exception):
    def __init__(self, status: int, message: str, retry_after: str | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after
