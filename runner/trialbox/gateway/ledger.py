"""One trial's calls added up, and who is to blame if the last one failed."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from trialbox.core.usage import Usage
from trialbox.gateway.reply import UpstreamError
from trialbox.gateway.upstream import Upstream
from trialbox.gateway.wires import Json

CUT_OFF = UpstreamError(499, "the trial ended first")


@dataclass(frozen=True)
class Account:
    usage: Usage
    flags: tuple[str, ...]
    outage: str | None
    """Why the provider, and not the agent, is to blame for the last call."""
    may_pass: bool
    refusal: str | None
    """What the provider said, if it works but accepted none of the agent's requests, though they fitted."""


class Ledger:
    def __init__(self, upstream: Upstream, log: Callable[[bytes], None]) -> None:
        self._upstream, self._log = upstream, log
        self._usage = Usage()
        self._flags: dict[str, None] = {}
        self._last_error: UpstreamError | None = None

    def enter(self, record: Json, removed: list[str], usage: Usage, error: UpstreamError | None) -> None:
        self._usage += usage
        self._last_error = error
        flags = [f"removed from a request: {note!r}" for note in removed if not note.startswith("field")]
        if usage.calls and (error or not usage.input_tokens):
            flags.append("the token counts are too low: a model call was cut short or reported none")
        self._flags |= dict.fromkeys(flags[: max(0, 20 - len(self._flags))])
        record |= {"status": error.status if error else 200, "usage": usage.model_dump()}
        record |= {"error": error and self._upstream.describe(error)[:1000], "removed": removed[:50]}
        self._log(json.dumps(record | {"scripted": self._upstream.route.scripted}).encode() + b"\n")

    async def close(self) -> Account:
        """An agent can provoke most errors. If a plain call still works, the last one failed by the agent's doing."""
        flags, outage, refusal = list(self._flags), None, None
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
        return Account(self._usage, tuple(flags), outage, bool(error and error.may_pass), refusal)
