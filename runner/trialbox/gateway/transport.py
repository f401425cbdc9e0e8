"""HTTP to a provider whose protocol the gateway speaks itself."""

import json
from collections.abc import AsyncGenerator, Mapping
from urllib.parse import quote, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from trialbox.core.model import Route
from trialbox.gateway.reply import EVENTS, UNREACHABLE, Reply, UpstreamError
from trialbox.gateway.retrying import asked_pause
from trialbox.gateway.routes import OWN_SERVICE
from trialbox.gateway.wires import GEMINI, MESSAGES, Json, Wire
from trialbox.gateway.wires.base import without

SCRIPTED_HEADER = "x-trialbox-scripted"
_KEPT_HEADERS = ("anthropic-version", "anthropic-beta", "openai-beta", "x-openai-internal-codex-responses-lite")
_KEY_HEADERS = {"anthropic": "x-api-key", "gemini": "x-goog-api-key"}
_BROKEN = (aiohttp.ClientError, TimeoutError)
MAX_REPLY_MB = 128
CONNECT_SECONDS, SILENT_SECONDS = 10, 600
"""The second is for streams, as in the providers' own clients. A whole reply is silent until it is done."""


def new_session() -> aiohttp.ClientSession:
    """With no cookies, which would carry from one trial to the next."""
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), cookie_jar=aiohttp.DummyCookieJar())


class Transport:
    def __init__(self, session: aiohttp.ClientSession, route: Route, key: str) -> None:
        self._session, self._route, self._key = session, route, key
        self.root = route.base_url or OWN_SERVICE.get(route.provider, "")
        if route.provider in _KEY_HEADERS and not self.root.endswith(("/v1", "/v1beta", "/v1alpha")):
            self.root += "/v1" if route.provider == "anthropic" else "/v1beta"
        address = urlsplit(self.root)
        self._proxy = None if proxy_bypass(address.netloc) else getproxies().get(address.scheme)

    async def post(self, wire: Wire, body: Json, headers: Mapping[str, str], counting: bool = False) -> Reply:
        """A model call, or the counting of one's tokens."""
        name, silence = self._route.name, SILENT_SECONDS if body.get("stream") else None
        if wire is not GEMINI:
            path, body = wire.path + "/count_tokens" * counting, {**body, "model": name}
        else:
            method = "streamGenerateContent?alt=sse" if body.get("stream") else "generateContent"
            model, body = f"models/{quote(name.removeprefix('models/'), safe='')}", without(body, "stream")
            path = f"/{model}:{'countTokens' if counting else method}"
            body = {"generateContentRequest": {**body, "model": model}} if counting else body
        return await self.send(wire, path, json.dumps(body).encode(), headers, silence)

    async def send(
        self, wire: Wire | None, path: str, data: bytes | None, headers: Mapping[str, str], silence: float | None = None
    ) -> Reply:
        """A GET if there is no data."""
        sent, provider = {"content-type": "application/json"}, self._route.provider
        if provider == "anthropic" or wire is MESSAGES:
            sent["anthropic-version"] = "2023-06-01"
        if self._key:
            sent |= {} if provider in _KEY_HEADERS else {"authorization": f"Bearer {self._key}"}
            style = "anthropic" if wire is MESSAGES else "gemini" if wire is GEMINI else provider
            sent |= {_KEY_HEADERS[style]: self._key} if style in _KEY_HEADERS else {}
        sent |= {name: headers[name] for name in _KEPT_HEADERS if name in headers}
        try:
            response = await self._session.request(
                "POST" if data else "GET",
                self.root + path,
                data=data,
                headers=sent,
                proxy=self._proxy,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=silence),
            )
            if response.status >= 300:
                text = (await Reply(False, _chunks(response)).read()).decode(errors="replace")
                status = 404 if response.status < 400 else 401 if "API_KEY_INVALID" in text else response.status
                raise UpstreamError(status, text, asked_pause(response.headers, text))
        except _BROKEN as error:
            raise unreachable(error) from None
        return Reply(response.content_type == EVENTS, _chunks(response), SCRIPTED_HEADER in response.headers)


async def _chunks(response: aiohttp.ClientResponse) -> AsyncGenerator[bytes, None]:
    size = 0
    try:
        async with response:
            async for chunk in response.content.iter_any():
                if (size := size + len(chunk)) > MAX_REPLY_MB << 20:  # An agent can ask for that, so it is no fault.
                    raise UpstreamError(413, f"the request is too large: its reply has more than {MAX_REPLY_MB} MB")
                yield chunk
    except _BROKEN as error:
        raise unreachable(error) from None


def unreachable(error: Exception) -> UpstreamError:
    return UpstreamError(UNREACHABLE, str(error) or "no answer in time")
