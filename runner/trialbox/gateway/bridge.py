"""Translation for a chat-only server, with LiteLLM as one more client of the gateway.

LiteLLM sends its chat request to a loopback port, and the gateway passes that on like any other. So the counts and
errors are the server's own, whatever the agent's protocol. Left to itself, LiteLLM estimates missing counts and closes
a broken stream as if it were whole.
"""

import asyncio
import json
import secrets
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from trialbox.gateway.reply import Reply, UpstreamError
from trialbox.gateway.serving import MAX_REQUEST, relay_reply, server_for
from trialbox.gateway.wires import Json, Wire, text_of

_HEADER = "x-trialbox-call"
Translate = Callable[[str, Json], AsyncGenerator[bytes, None]]
"""LiteLLM's output, given the address to call and the headers to send there."""


@dataclass
class _Crossing:
    wire: Wire
    send: Callable[[Json], Awaitable[Reply]]
    error: UpstreamError | None = None
    task: asyncio.Task[Any] | None = None


class Bridge:
    def __init__(self) -> None:
        self._crossings: dict[str, _Crossing] = {}
        self._listening: asyncio.Task[asyncio.Server] | None = None

    async def close(self) -> None:
        if self._listening:
            (await self._listening).close()

    async def carry(
        self, wire: Wire, translate: Translate, send: Callable[[Json], Awaitable[Reply]]
    ) -> AsyncGenerator[bytes, None]:
        if not self._listening:
            starting = asyncio.get_running_loop().create_server(server_for(self._handle), "127.0.0.1", 0)
            self._listening = asyncio.create_task(starting)
        port = (await asyncio.shield(self._listening)).sockets[0].getsockname()[1]
        secret = secrets.token_hex(16)
        crossing = self._crossings[secret] = _Crossing(wire, send)
        try:
            async with aclosing(translate(f"http://127.0.0.1:{port}", {_HEADER: secret})) as chunks:
                async for chunk in chunks:
                    yield chunk
        except UpstreamError as error:
            raise crossing.error or error from None
        finally:
            del self._crossings[secret]
            if crossing.task:
                crossing.task.cancel()
        if crossing.error:
            raise crossing.error

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        crossing = self._crossings.get(request.headers.get(_HEADER, ""))
        if not crossing or request.path != "/chat/completions":
            return web.Response(status=404)
        body = _for_a_plain_server(
            crossing.wire, json.loads(await request.clone(client_max_size=2 * MAX_REQUEST).read())
        )
        response = web.StreamResponse()

        async def pass_on() -> None:
            try:
                await relay_reply(await crossing.send(body), request, response)
            except UpstreamError as error:
                crossing.error = error
                if request.transport:
                    request.transport.abort()

        crossing.task = asyncio.create_task(pass_on())
        with suppress(asyncio.CancelledError):
            await crossing.task
        return response


def _for_a_plain_server(wire: Wire, body: Json) -> Json:
    """Many chat templates take one system message, and only as the first. Others are refused or silently dropped."""
    messages = [
        {**message, "role": "system"} if message["role"] == "developer" else message for message in body["messages"]
    ]
    leading = next((index for index, message in enumerate(messages) if message["role"] != "system"), len(messages))
    system = "\n\n".join(text_of(message["content"]) for message in messages[:leading])
    rest = [{**message, "role": "user"} if message["role"] == "system" else message for message in messages[leading:]]
    body["messages"] = [{"role": "system", "content": system}] * bool(leading) + rest
    if wire.name == "messages":
        # Claude Code always asks for thinking, which a model without it refuses and the other agents do not ask for.
        body.pop("reasoning_effort", None)
    return body
