"""What is known of an agent's attempt, and its transcript."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from trialbox.core.errors import FaultError
from trialbox.core.results import Stop, TrialResult
from trialbox.core.rounds import Round
from trialbox.core.usage import Usage
from trialbox.engine.dialogue import Dialogue
from trialbox.engine.worker import TrialSpec
from trialbox.store.checkpoints import State
from trialbox.store.transcript import save_transcript

if TYPE_CHECKING:
    from trialbox.gateway.ledger import Account
    from trialbox.gateway.server import TrialAccess

OUTAGE_SHARE = 0.1


@dataclass
class Attempt:
    """Filled in as it goes, so that a fault keeps what is known by then, such as the tokens spent."""

    stop: Stop = "fault"
    exit_code: int | None = None
    seconds: float | None = None
    model_seconds: float | None = None
    usage: Usage = field(default_factory=Usage)
    flags: list[str] = field(default_factory=list)
    driver_usage: Usage = field(default_factory=Usage)
    carried_usage: Usage = field(default_factory=Usage)
    rounds: tuple[Round, ...] = ()
    provider_fault: FaultError | None = None

    @classmethod
    def of(cls, record: TrialResult) -> "Attempt":
        """All that is known already, if only the grading is left."""
        known = {one.name: getattr(record, one.name) for one in fields(cls) if one.name in TrialResult.model_fields}
        return replace(cls(**known), flags=list(record.agent_flags))

    def go_on_from(self, state: State, driver_usage: Usage) -> None:
        self.usage = self.carried_usage = state.usage
        self.driver_usage, self.rounds, self.flags = driver_usage, state.rounds, list(state.flags)

    def drove(self, usage: Usage) -> None:
        self.driver_usage += usage

    def flag(self, note: str) -> None:
        if note not in self.flags:
            self.flags.append(note)


def record_attempt(
    access: "TrialAccess | None", spec: TrialSpec, dialogue: Dialogue, folder: Path, attempt: Attempt
) -> None:
    """The tools that the runner carried out are known by themselves too, unless the model's calls show them."""
    manifest, threads, answer = spec.agent.manifest, [], dialogue.answer
    if access:
        account = access.settle()
        _settle(account, spec, attempt)
        threads, answer = list(account.threads), account.answer if manifest.answer == "model" else answer
    if not threads or (dialogue.has_tools and not any(step.turn.calls for thread in threads for step in thread.steps)):
        threads.insert(0, dialogue.thread(max((thread.number for thread in threads), default=0) + 1))
    agent = {"name": spec.agent.name, "version": manifest.version, "model_name": spec.slot.model}
    save_transcript(folder, agent, threads, attempt.usage, answer)


def _settle(account: "Account", spec: TrialSpec, attempt: Attempt) -> None:
    attempt.usage, attempt.model_seconds = account.usage, min(account.model_seconds, attempt.seconds or 0.0)
    attempt.flags = list(dict.fromkeys((*attempt.flags, *account.flags)))
    if account.outage:
        attempt.provider_fault = FaultError("provider", account.outage, account.may_pass)
    elif attempt.stop == "time_limit" and account.outage_seconds > OUTAGE_SHARE * spec.terms.limits.seconds:
        message = f"time ran out after {account.outage_seconds:.0f} s of it had gone on the model's outages"
        attempt.provider_fault = FaultError("provider", message, may_pass=True)
    elif account.refusal and spec.agent.shipped:  # Its requests are known to be sound, and no model shaped them.
        message = f"the server accepts none of this agent's requests: {account.refusal}"
        attempt.provider_fault = FaultError("provider", message)
