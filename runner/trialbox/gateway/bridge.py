"""Translation, with LiteLLM as one more client of the gateway.

LiteLLM sends its translated request to a loopback port, and the gateway passes that on like any other. So the counts
and errors are the server's own, whatever the agent's protocol. Left to itself, LiteLLM estimates missing counts and
closes a broken stream as if it were whole.
"""

import asyncio
import json
import secrets
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from trialbox.gateway.reply import Reply, UpstreamError
from trialbox.gateway.serving import MAX_REQUEST, Endpoint, relay_reply, server_for
from trialbox.gateway.wires import Json, Wire

_HEADER = "x-trialbox-call"
Translate = Callable[[str, Json], AsyncGenerator[bytes, None]]
"""LiteLLM's output, given the address to call and the headers to send there."""
Send = Callable[[Wire, Json, Mapping[str, str]], Awaitable[Reply]]


@dataclass
class _Crossing:
    send: Send
    has_begun: bool = False
    error: Exception | None = None
    task: asyncio.Task[Any] | None = None


class Bridge:
    def __init__(self) -> None:
        self._crossings: dict[str, _Crossing] = {}
        self._listening: asyncio.Task[asyncio.Server] | None = None

    async def close(self) -> None:
        if self._listening:
            (await self._listening).close()

    async def carry(self, translate: Translate, send: Send) -> AsyncGenerator[bytes, None]:
        if not self._listening:
            starting = asyncio.get_running_loop().create_server(server_for(self._handle), "127.0.0.1", 0)
            self._listening = asyncio.create_task(starting)
        port = (await asyncio.shield(self._listening)).sockets[0].getsockname()[1]
        secret = secrets.token_hex(16)
        crossing = self._crossings[secret] = _Crossing(send)
        held = b""
        try:
            async with aclosing(translate(f"http://127.0.0.1:{port}", {_HEADER: secret})) as chunks:
                async for chunk in chunks:
                    if crossing.error:  # LiteLLM would go on to close the reply as if it were whole.
                        break
                    held += chunk
                    if crossing.has_begun:  # It may open the reply before it has even asked.
                        yield held
                        held = b""
            if crossing.task:  # It may stop reading before the counts have come.
                await asyncio.wait([crossing.task])
        except UpstreamError as error:
            raise crossing.error or error from None
        finally:
            del self._crossings[secret]
            if crossing.task:
                crossing.task.cancel()
        if crossing.error:
            raise crossing.error

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        crossing, endpoint = self._crossings.get(request.headers.get(_HEADER, "")), Endpoint.of(request)
        if not crossing or not endpoint or crossing.task:  # A second request would be one that is not counted.
            return web.Response(status=404)
        body = endpoint.request(json.loads(await request.clone(client_max_size=2 * MAX_REQUEST).read()))
        response = web.StreamResponse()

        async def pass_on() -> None:
            try:
                reply = await crossing.send(endpoint.wire, body, request.headers)
                crossing.has_begun = True
                await relay_reply(reply, request, response)
            except Exception as error:
                crossing.error = error
                if request.transport:
                    request.transport.abort()

        crossing.task = asyncio.create_task(pass_on())
        with suppress(asyncio.CancelledError):
            await crossing.task
        return response
