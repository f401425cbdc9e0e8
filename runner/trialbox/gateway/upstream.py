"""Sends a request to the model: passed through if the upstream speaks its protocol, translated if not."""

import asyncio
import importlib
import json
import re
import sys
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from trialbox.core.model import Route
from trialbox.gateway.reply import EVENTS, UNREACHABLE, Reply, UpstreamError
from trialbox.gateway.routes import OWN_SERVICE
from trialbox.gateway.wires import WIRES, Json, Wire

SCRIPTED_HEADER = "x-trialbox-scripted"
_KEPT_HEADERS = ("anthropic-version", "anthropic-beta", "openai-beta", "x-openai-internal-codex-responses-lite")
_TRANSLATOR = "trialbox.gateway.translate"
_REAL_KEY = 16
_BROKEN = (aiohttp.ClientError, TimeoutError)


async def translator() -> ModuleType:
    """Loaded in a thread, so that other trials' streams flow meanwhile."""
    module = sys.modules.get(_TRANSLATOR)
    return (
        module
        if module and hasattr(module, "translate")
        else await asyncio.to_thread(importlib.import_module, _TRANSLATOR)
    )


@dataclass
class Upstream:
    session: aiohttp.ClientSession
    route: Route
    key: str = field(repr=False)

    def __post_init__(self) -> None:
        root = self.route.base_url or OWN_SERVICE.get(self.route.provider, "")
        self.root = root.removesuffix("/v1") + "/v1" if self.route.provider == "anthropic" else root
        address = urlsplit(self.root)
        self._proxy = None if proxy_bypass(address.netloc) else getproxies().get(address.scheme)

    def passes(self, wire: Wire) -> bool:
        return wire.name in self.route.speaks

    def redact(self, text: str) -> str:
        """Providers quote the key in their errors. A short one is taken out only where it stands as a word."""
        if len(self.key) >= _REAL_KEY:
            return text.replace(self.key, "[key]")
        return re.sub(rf"(?<!\w){re.escape(self.key)}(?!\w)", "[key]", text) if self.key else text

    def redact_stream(self, chunk: bytes) -> bytes:
        """A short key is a local server's placeholder, such as `ollama`, and may well be a word of the answer."""
        return chunk.replace(self.key.encode(), b"[key]") if len(self.key) >= _REAL_KEY else chunk

    async def call(self, wire: Wire, body: Json, headers: Mapping[str, str]) -> Reply:
        if wire.name == "chat" and body.get("stream"):
            body = {**body, "stream_options": {"include_usage": True}}
        if self.passes(wire):
            return await self.send(wire.path, body, headers)
        reply: Reply = await (await translator()).translate(self.route, self.key, wire, body)
        return reply

    async def send(self, path: str, body: Json | None, headers: Mapping[str, str]) -> Reply:
        """A GET if there is no body."""
        sent = {"content-type": "application/json"}
        is_anthropic = self.route.provider == "anthropic"
        if is_anthropic or path.startswith("/messages"):
            sent |= {"anthropic-version": "2023-06-01", **({"x-api-key": self.key} if self.key else {})}
        if self.key and not is_anthropic:
            sent["authorization"] = f"Bearer {self.key}"
        sent |= {name: headers[name] for name in _KEPT_HEADERS if name in headers}
        data = None if body is None else json.dumps({**body, "model": self.route.name}).encode()
        try:
            response = await self.session.request(
                "POST" if data else "GET",
                self.root + path,
                data=data,
                headers=sent,
                proxy=self._proxy,
                allow_redirects=False,
            )
            if response.status >= 300:
                async with response:
                    text = (await response.read()).decode(errors="replace")
                status = response.status if response.status >= 400 else 404
                raise UpstreamError(status, text, response.headers.get("retry-after"))
        except _BROKEN as error:
            raise _unreachable(error) from None
        return Reply(response.content_type == EVENTS, _chunks(response), SCRIPTED_HEADER in response.headers)

    async def ping(self) -> Reply:
        """The smallest real call."""
        wire = WIRES[self.route.speaks[0] if self.route.speaks else "chat"]
        limit = {"responses": "max_output_tokens", "messages": "max_tokens"}.get(wire.name, "max_tokens")
        if wire.name == "chat" and self.root == OWN_SERVICE["openai"]:
            limit = "max_completion_tokens"
        body = {wire.conversation: [{"role": "user", "content": "Say OK."}], limit: 16}
        try:
            async with asyncio.timeout(120):
                reply = await self.call(wire, body, {})
                async for _ in reply.chunks:
                    pass
        except TimeoutError as error:
            raise _unreachable(error) from None
        return reply


async def _chunks(response: aiohttp.ClientResponse) -> AsyncGenerator[bytes, None]:
    try:
        async with response:
            async for chunk in response.content.iter_any():
                yield chunk
    except _BROKEN as error:
        raise _unreachable(error) from None


def _unreachable(error: Exception) -> UpstreamError:
    return UpstreamError(UNREACHABLE, str(error) or "no answer in time")
