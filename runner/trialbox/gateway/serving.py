"""What the gateway's HTTP servers share."""

import logging
import re
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from trialbox.gateway.reply import Reply
from trialbox.gateway.wires import CHAT, GEMINI, MESSAGES, RESPONSES, Json, Wire
from trialbox.gateway.wires.gemini import camel

MAX_REQUEST = 1 << 26
_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)
"""An agent's malformed HTTP is not the user's concern."""
_PATHS = {f"/v1{wire.path}": wire for wire in (CHAT, RESPONSES, MESSAGES)}
_GEMINI_PATH = re.compile(r"/v1(?:beta|alpha)?/models/.+:(generateContent|streamGenerateContent|countTokens)")
SERVED = ", ".join((*_PATHS, f"/v1beta{GEMINI.path}"))


@dataclass(frozen=True)
class Endpoint:
    wire: Wire
    counts_tokens: bool = False
    streams: bool = False
    as_list: bool = False
    """Gemini's stream when it is not asked for as events: one JSON list."""

    @staticmethod
    def of(request: web.BaseRequest) -> "Endpoint | None":
        if request.method != "POST":
            return None
        if found := _GEMINI_PATH.fullmatch(request.path):
            streams, as_events = found[1] == "streamGenerateContent", request.query.get("alt") == "sse"
            return Endpoint(GEMINI, found[1] == "countTokens", streams and as_events, streams and not as_events)
        if request.path == "/v1/messages/count_tokens":
            return Endpoint(MESSAGES, counts_tokens=True)
        return Endpoint(_PATHS[request.path]) if request.path in _PATHS else None

    def request(self, body: Any) -> Json:
        if not isinstance(body, dict):
            raise ValueError
        if self.wire is not GEMINI:
            return body
        body = camel(body)
        return {**body.get("generateContentRequest", body), "stream": self.streams}


def server_for(handle: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]) -> "web.Server":
    return web.Server(handle, access_log=None, logger=_SILENT)


async def relay_reply(
    reply: Reply,
    request: web.BaseRequest,
    response: web.StreamResponse,
    change: Callable[[bytes], bytes] = lambda chunk: chunk,
) -> None:
    """The reply is read to its end, and so counted, even if the client has hung up."""
    response.content_type = reply.content_type
    with suppress(ConnectionError):
        await response.prepare(request)
    async with aclosing(reply.chunks) as chunks:
        async for chunk in chunks:
            with suppress(ConnectionError):
                await response.write(change(chunk))


def refusal(status: int, message: str) -> web.Response:
    """Clients of all four protocols read this shape."""
    error = {"type": "gateway_error", "code": status, "message": message}
    return web.json_response({"type": "error", "error": error}, status=status)
