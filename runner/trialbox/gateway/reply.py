"""What comes back from a model, by either route."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, replace

EVENTS, JSON = "text/event-stream", "application/json"
UNREACHABLE = 502
_OUTAGES = (408, 429, 498, 502, 503, 504, *range(520, 531))
"""498 is Groq's lack of capacity. From 520 on they are Cloudflare's, but for Anthropic's 529."""
_OF_THE_ACCOUNT = (401, 402)
"""A small call may still be paid for where an agent's is not."""
_TOO_LONG = re.compile(
    r"context.?(length|size|window|limit)|(request|prompt|input|string).(is )?too.(large|long)"
    r"|input tokens?( count.*)? exceed|maximum (allowed )?(input|prompt) length|current length is \d+ while limit"
    r"|`inputs` tokens \+|exceeded model token limit",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Reply:
    streamed: bool
    chunks: AsyncGenerator[bytes, None]
    scripted: bool = False

    @property
    def content_type(self) -> str:
        return EVENTS if self.streamed else JSON

    async def read(self) -> bytes:
        return b"".join([chunk async for chunk in self.chunks])

    async def begun(self) -> "Reply":
        """Waits for the first chunk, so that an error comes before the agent has been told 200."""
        first = await anext(self.chunks, b"")

        async def whole() -> AsyncGenerator[bytes, None]:
            async with aclosing(self.chunks):
                yield first
                async for chunk in self.chunks:
                    yield chunk

        return replace(self, chunks=whole())


class UpstreamError(Exception):
    def __init__(self, status: int, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after
        self.is_too_long = bool(_TOO_LONG.search(message))
        self.is_outage = status in (*_OUTAGES, *_OF_THE_ACCOUNT) and not self.is_too_long
        """It says nothing about the request itself."""
        is_final = self.is_too_long or "insufficient_quota" in message
        self.may_pass = (status in (*_OUTAGES, 409) or status >= 500) and not is_final
