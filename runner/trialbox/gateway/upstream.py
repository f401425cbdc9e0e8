"""Sends a request to the model: passed through if the upstream speaks its protocol, translated if not."""

import asyncio
import importlib
import json
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing, suppress
from functools import partial
from types import ModuleType
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from trialbox.core.model import Route
from trialbox.gateway.bridge import Bridge
from trialbox.gateway.meter import Meter
from trialbox.gateway.reply import EVENTS, UNREACHABLE, Reply, UpstreamError
from trialbox.gateway.routes import OWN_SERVICE, key_of
from trialbox.gateway.screen import screen
from trialbox.gateway.secrecy import Redactor
from trialbox.gateway.wires import CHAT, WIRES, Json, Wire

SCRIPTED_HEADER = "x-trialbox-scripted"
ATTEMPTS, PING_SECONDS = 4, 120
_KEPT_HEADERS = ("anthropic-version", "anthropic-beta", "openai-beta", "x-openai-internal-codex-responses-lite")
_BROKEN = (aiohttp.ClientError, TimeoutError)


class Connections:
    """What all of a gateway's calls share. Made on its loop."""

    def __init__(self) -> None:
        # No cookies, which would carry from one trial to the next. The trial's deadline bounds a call.
        self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=10),
        )
        self.bridge = Bridge()
        self._translator: ModuleType | None = None

    async def close(self) -> None:
        await self.session.close()
        await self.bridge.close()

    async def translator(self) -> ModuleType:
        """Loaded in a thread, so that other trials' streams flow meanwhile."""
        if not self._translator:
            self._translator = await asyncio.to_thread(importlib.import_module, "trialbox.gateway.translate")
        return self._translator


class Upstream:
    def __init__(self, connections: Connections, route: Route, variables: Mapping[str, str]) -> None:
        self._connections, self.route, self._key = connections, route, key_of(route, variables)
        self.redact = Redactor(self._key, variables)
        root = route.base_url or OWN_SERVICE.get(route.provider, "")
        self.root = root.removesuffix("/v1") + "/v1" if route.provider == "anthropic" else root
        address = urlsplit(self.root)
        self._proxy = None if proxy_bypass(address.netloc) else getproxies().get(address.scheme)
        self._limit_name = "max_tokens"

    def passes(self, wire: Wire) -> bool:
        return wire.name in self.route.speaks

    async def call(self, wire: Wire, body: Json, headers: Mapping[str, str], meter: Meter) -> Reply:
        """Errors that may pass are retried until the reply begins, so no agent is scored on its own retry policy."""
        return await _retrying(partial(self._call, wire, body, headers, meter))

    async def _call(self, wire: Wire, body: Json, headers: Mapping[str, str], meter: Meter) -> Reply:
        streamed = bool(body.get("stream"))
        if wire is CHAT and streamed:
            body = {**body, "stream_options": {"include_usage": True}}
        if self.passes(wire):
            sending = self._send_chat(body, headers) if wire is CHAT else self.send(wire.path, body, headers)
            return meter.watch(wire, await sending)
        translate = partial((await self._connections.translator()).translate, wire, body)
        if self.route.speaks != ("chat",):
            chunks = translate(f"{self.route.provider}/{self.route.name}", self._key, self.route.base_url)
            return meter.watch(wire, Reply(streamed, await _begun(chunks)))
        crossing = self._connections.bridge.carry(
            wire,
            partial(translate, f"openai/{self.route.name}", ""),
            lambda chat: self._call(CHAT, screen(CHAT, chat, native=True)[0], {}, meter),
        )
        return Reply(streamed, await _begun(crossing))

    async def _send_chat(self, body: Json, headers: Mapping[str, str]) -> Reply:
        """OpenAI's reasoning models refuse `max_tokens`, and many other servers know nothing else."""
        sent = {self._limit_name if name == "max_tokens" else name: value for name, value in body.items()}
        try:
            return await self.send(CHAT.path, sent, headers)
        except UpstreamError as error:
            if "max_tokens" not in sent or "max_completion_tokens" not in str(error) or error.is_too_long:
                raise
        self._limit_name = "max_completion_tokens"
        return await self._send_chat(body, headers)

    async def send(self, path: str, body: Json | None, headers: Mapping[str, str]) -> Reply:
        """A GET if there is no body."""
        sent = {"content-type": "application/json"}
        is_anthropic = self.route.provider == "anthropic"
        if is_anthropic or path.startswith("/messages"):
            sent |= {"anthropic-version": "2023-06-01", **({"x-api-key": self._key} if self._key else {})}
        if self._key and not is_anthropic:
            sent["authorization"] = f"Bearer {self._key}"
        sent |= {name: headers[name] for name in _KEPT_HEADERS if name in headers}
        data = None if body is None else json.dumps({**body, "model": self.route.name}).encode()
        try:
            response = await self._connections.session.request(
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

    async def ping(self, retry: bool) -> Reply:
        """The smallest real call."""
        wire = WIRES[self.route.speaks[0] if self.route.speaks else "chat"]
        limit = "max_output_tokens" if wire.name == "responses" else "max_tokens"
        body = {wire.conversation: [{"role": "user", "content": "Say OK."}], limit: 16}
        try:
            async with asyncio.timeout(PING_SECONDS):
                reply = await (self.call if retry else self._call)(wire, body, {}, Meter())
                await reply.read()
        except TimeoutError as error:
            raise _unreachable(error) from None
        return reply

    def describe(self, error: UpstreamError) -> str:
        """A refusal of the key may quote part of it, which redaction would miss."""
        return "the provider refused the key" if error.status == 401 else self.redact.error(str(error))

    def summarise(self, error: UpstreamError) -> str:
        return f"{error.status}: {' '.join(self.describe(error).split())[:300]}"


async def _retrying(call: Callable[[], Awaitable[Reply]]) -> Reply:
    def may_pass(error: BaseException) -> bool:
        return isinstance(error, UpstreamError) and error.may_pass

    def pause(state: RetryCallState) -> float:
        with suppress(ValueError):
            return min(
                60.0, max(0.0, float(getattr(state.outcome and state.outcome.exception(), "retry_after", "") or ""))
            )
        return 0.25 * 2.0**state.attempt_number

    policy = AsyncRetrying(
        retry=retry_if_exception(may_pass), stop=stop_after_attempt(ATTEMPTS), wait=pause, reraise=True
    )
    return await policy(call)


async def _begun(chunks: AsyncGenerator[bytes, None]) -> AsyncGenerator[bytes, None]:
    """Waits for the first chunk, so that an error comes before the agent has been told 200."""
    first = await anext(chunks, b"")

    async def whole() -> AsyncGenerator[bytes, None]:
        async with aclosing(chunks):
            yield first
            async for chunk in chunks:
                yield chunk

    return whole()


async def _chunks(response: aiohttp.ClientResponse) -> AsyncGenerator[bytes, None]:
    try:
        async with response:
            async for chunk in response.content.iter_any():
                yield chunk
    except _BROKEN as error:
        raise _unreachable(error) from None


def _unreachable(error: Exception) -> UpstreamError:
    return UpstreamError(UNREACHABLE, str(error) or "no answer in time")
