"""One trial's calls added up, and who is to blame if the last one failed."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from trialbox.core.conversation import Thread
from trialbox.core.usage import Usage
from trialbox.gateway.events import Events
from trialbox.gateway.recorder import Recorder
from trialbox.gateway.reply import UpstreamError
from trialbox.gateway.upstream import Trace, Upstream
from trialbox.gateway.wires import Json, Wire

CUT_OFF = UpstreamError(499, "the trial ended first")
ESTIMATED = "some token counts are estimates: a model call was cut short, or reported none"


@dataclass
class Entry:
    """One call, in the agent's protocol."""

    wire: Wire
    request: Json
    trace: Trace
    reply: Events | None = None
    error: UpstreamError | None = CUT_OFF
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    outage_seconds: float = 0.0


@dataclass(frozen=True)
class Account:
    usage: Usage
    model_seconds: float
    threads: Sequence[Thread]
    """The agent's own conversation comes first."""
    answer: str
    flags: tuple[str, ...] = ()
    outage: str | None = None
    """Why the provider, and not the agent, is to blame for the last call."""
    may_pass: bool = False
    refusal: str | None = None
    """What the provider said, if it works but accepted none of the agent's requests, though they fitted."""
    outage_seconds: float = 0.0
    """What calls spent on outages, and on waiting for those to pass."""


class Stopwatch:
    """The time during which at least one call was waiting."""

    def __init__(self) -> None:
        self.seconds, self._since, self._waiting, self._stopped = 0.0, 0.0, 0, False

    def _tick(self, change: int) -> None:
        now = time.monotonic()
        self.seconds += now - self._since if self._waiting and not self._stopped else 0
        self._since, self._waiting = now, self._waiting + change

    def __enter__(self) -> None:
        self._tick(1)

    def __exit__(self, *_: object) -> None:
        self._tick(-1)

    def stop(self) -> None:
        self._tick(0)
        self._stopped = True


class Ledger:
    def __init__(self, upstream: Upstream, log: Callable[[bytes], None]) -> None:
        self._upstream, self._log = upstream, log
        self._usage, self._recorder, self.waiting = Usage(), Recorder(upstream.redact.text), Stopwatch()
        self._flags: dict[str, None] = {}
        self._last_error: UpstreamError | None = None
        self._outage_seconds = 0.0

    def go_on_from(self, earlier: Account) -> None:
        self._usage, self.waiting.seconds = earlier.usage, earlier.model_seconds
        self._recorder.go_on_from(earlier.threads, earlier.answer)

    def enter(self, entry: Entry) -> None:
        usage, error, trace = entry.usage, entry.error, entry.trace
        self._usage += usage
        self._last_error = error
        self._outage_seconds += entry.outage_seconds
        flags = [ESTIMATED] * usage.estimated_calls
        flags += (f"removed from a request: {note!r}" for note in trace.removed if not note.startswith("field"))
        self._flags |= dict.fromkeys(flags[: max(0, 20 - len(self._flags))])
        record = {
            "protocol": entry.wire.name,
            "translated": trace.translated,
            "seconds": round(entry.seconds, 4),
            "status": error.status if error else 200,
            "retried": trace.retried,
            "usage": usage.model_dump(),
            "error": error and self._upstream.describe(error)[:1000],
            "removed": list(dict.fromkeys(trace.removed))[:50],
            "scripted": self._upstream.route.scripted,
        }
        self._log(json.dumps(record).encode() + b"\n")
        if entry.reply is not None:
            entry.reply.end()
        reply = entry.wire.reply(entry.reply.whole() if entry.reply is not None else {}) if usage.calls else None
        self._recorder.add(entry.wire, entry.request, reply, usage)

    async def account(self) -> Account:
        """An agent can provoke most errors. If a plain call still works, the last one failed by the agent's doing."""
        flags, outage, refusal = [*self._flags, *self._recorder.flags], None, None
        if error := self._last_error:
            said = self._upstream.summarise(error)
            if error.is_outage:
                outage = f"the model's last call failed with {said}"
            elif not error.is_too_long:
                try:
                    await self._upstream.ping(retry=True)
                except UpstreamError as failure:
                    outage, error = f"the model stopped answering, with {self._upstream.summarise(failure)}", failure
            if not outage and error is not CUT_OFF:
                flags.append(f"the last model call was refused with {said}")
                refusal = None if self._usage.calls or error.is_too_long else said
        return Account(
            usage=self._usage,
            model_seconds=round(self.waiting.seconds, 3),
            threads=self._recorder.threads(),
            answer=self._recorder.answer(),
            flags=tuple(flags),
            outage=outage,
            may_pass=bool(error and error.may_pass),
            refusal=refusal,
            outage_seconds=min(self._outage_seconds, self.waiting.seconds),
        )
