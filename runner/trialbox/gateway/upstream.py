"""Sends a request to the model: passed through if the upstream speaks its protocol, translated if not."""

import asyncio
import importlib
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType

from trialbox.core.model import Route
from trialbox.gateway.bridge import Bridge
from trialbox.gateway.fitting import Fitting, for_a_plain_server
from trialbox.gateway.from_gemini import as_chat, as_gemini
from trialbox.gateway.meter import Meter
from trialbox.gateway.reply import Reply, UpstreamError
from trialbox.gateway.retrying import retrying
from trialbox.gateway.routes import key_of
from trialbox.gateway.screen import screen
from trialbox.gateway.secrecy import Redactor
from trialbox.gateway.transport import Transport, new_session, unreachable
from trialbox.gateway.wires import CHAT, GEMINI, MESSAGES, WIRES, Json, Wire

PING_SECONDS = 120


class Connections:
    """What all of a gateway's calls share. Made on its loop."""

    def __init__(self) -> None:
        self.session, self.bridge = new_session(), Bridge()
        self._translator: ModuleType | None = None

    async def close(self) -> None:
        await self.session.close()
        await self.bridge.close()

    async def translator(self) -> ModuleType:
        """Loaded in a thread, so that other trials' streams flow meanwhile."""
        if not self._translator:
            self._translator = await asyncio.to_thread(importlib.import_module, "trialbox.gateway.translate")
        return self._translator


@dataclass
class Trace:
    """What became of one call on its way."""

    removed: list[str] = field(default_factory=list)
    retried: list[int] = field(default_factory=list)
    meter: Meter = field(default_factory=Meter)
    translated: bool = False
    outage_until: float = 0.0
    """By the monotonic clock."""

    def retry(self, error: UpstreamError, pause: float) -> None:
        self.retried.append(error.status)
        if error.is_outage:
            self.outage_until = time.monotonic() + pause


class Upstream:
    """One trial's, since it learns from that trial's calls."""

    def __init__(self, connections: Connections, route: Route, variables: Mapping[str, str]) -> None:
        self._connections, self.route, self._key = connections, route, key_of(route, variables)
        self.redact = Redactor(self._key, variables)
        self.transport, self._fitting = Transport(connections.session, route, self._key), Fitting(route)

    def passes(self, wire: Wire) -> bool:
        return wire.name in self.route.speaks

    async def call(self, wire: Wire, body: Json, headers: Mapping[str, str], trace: Trace) -> Reply:
        trace.translated = not self.passes(wire)
        return await retrying(partial(self._call, wire, body, headers, trace), trace.retry)

    async def _call(self, wire: Wire, body: Json, headers: Mapping[str, str], trace: Trace) -> Reply:
        if wire is CHAT and body.get("stream"):
            body = {**body, "stream_options": {"include_usage": True}}
        if self.passes(wire):
            return await self._send(wire, body, trace, lambda sent: self.transport.post(wire, sent, headers))
        if wire is GEMINI:
            return as_gemini(await self._call(CHAT, as_chat(body, trace.removed), {}, trace), self.route.name)
        translator, streamed = await self._connections.translator(), bool(body.get("stream"))

        async def through_litellm(sent: Json) -> Reply:
            return Reply(streamed, translator.call_provider(wire, sent, self.route, self._key))

        async def onward(target: Wire, translated: Json, sent: Mapping[str, str]) -> Reply:
            translated = screen(target, translated, self.passes(target))[0]
            return await self._call(
                target, for_a_plain_server(wire, translated) if target is CHAT else translated, sent, trace
            )

        # Claude behind another provider takes Messages as they are, cache marks and all.
        if not self.route.speaks and (wire is CHAT or (wire is MESSAGES and translator.is_claude(self.route))):
            return await self._send(wire, body, trace, through_litellm)
        crossing = self._connections.bridge.carry(partial(translator.call_bridge, wire, body, self.route), onward)
        return await Reply(streamed, crossing).begun()

    async def _send(self, wire: Wire, body: Json, trace: Trace, post: Callable[[Json], Awaitable[Reply]]) -> Reply:
        """A lesson is kept only once it has helped."""
        fitting, lessons = self._fitting, self._fitting.lessons
        while True:
            sent = fitting.fit(wire, body, trace.translated, lessons)
            try:
                reply = await trace.meter.send(wire, sent, post)
            except UpstreamError as error:
                if lessons == (lessons := fitting.learn(wire, sent, error, trace.translated, lessons)):
                    raise
                continue
            fitting.lessons = lessons
            fitting.signatures.watch(trace.meter.events if trace.translated else None)
            trace.removed += (f"field {name}" for name in sorted(lessons.refused) if name not in sent)
            return reply

    async def rehearse(self, wire: Wire) -> None:
        """Loads LiteLLM, and what it loads at its first call, if the wire needs that. Nothing leaves the gateway."""

        async def refuse(*_: object) -> Reply:
            raise UpstreamError(400, "a rehearsal")

        if not self.passes(wire) and not self.passes(wire := CHAT if wire is GEMINI else wire):
            translator, body = await self._connections.translator(), {**wire.question("OK?"), "stream": True}
            with suppress(UpstreamError):
                await anext(
                    self._connections.bridge.carry(partial(translator.call_bridge, wire, body, self.route), refuse), b""
                )

    async def ping(self, retry: bool) -> Reply:
        """The smallest real call."""
        wire = WIRES[self.route.speaks[0] if self.route.speaks else "chat"]
        try:
            async with asyncio.timeout(PING_SECONDS):
                reply = await (self.call if retry else self._call)(wire, wire.question("Say OK."), {}, Trace())
                await reply.read()
        except TimeoutError as error:
            raise unreachable(error) from None
        return reply

    def describe(self, error: UpstreamError) -> str:
        """A refusal of the key may quote part of it, which redaction would miss."""
        return "the provider refused the key" if error.status == 401 else self.redact.error(str(error))

    def summarise(self, error: UpstreamError) -> str:
        return f"{error.status}: {' '.join(self.describe(error).split())[:300]}"
