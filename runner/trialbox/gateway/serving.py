"""What the gateway's HTTP servers share."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress

from aiohttp import web

from trialbox.gateway.reply import Reply

MAX_REQUEST = 1 << 26
_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)
"""An agent's malformed HTTP is not the user's concern."""


def server_for(handle: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]) -> "web.Server":
    return web.Server(handle, access_log=None, logger=_SILENT)


async def relay_reply(
    reply: Reply,
    request: web.BaseRequest,
    response: web.StreamResponse,
    clean: Callable[[bytes], bytes] = lambda chunk: chunk,
) -> None:
    """The reply is read to its end, and so counted, even if the client has hung up."""
    response.content_type = reply.content_type
    with suppress(ConnectionError):
        await response.prepare(request)
    async with aclosing(reply.chunks) as chunks:
        async for chunk in chunks:
            with suppress(ConnectionError):
                await response.write(clean(chunk))


def refusal(status: int, message: str) -> web.Response:
    """Clients of all three protocols read this shape."""
    return web.json_response({"type": "error", "error": {"type": "gateway_error", "message": message}}, status=status)
