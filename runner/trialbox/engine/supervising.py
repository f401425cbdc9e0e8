"""Takes an agent through the rounds of a supervised trial, and saves each as it ends."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from trialbox.core.agent import Manifest
from trialbox.core.errors import FaultError, whole
from trialbox.core.rounds import Phase, Round
from trialbox.core.sandbox import Sandbox
from trialbox.core.tree import Tree
from trialbox.engine.attempt import Attempt
from trialbox.engine.dialogue import Dialogue
from trialbox.engine.referee import Referee
from trialbox.engine.supervisor import Supervisor
from trialbox.store.checkpoints import Checkpoint, Checkpoints, State

if TYPE_CHECKING:
    from trialbox.gateway.server import TrialAccess


@dataclass
class Supervised:
    supervisor: Supervisor
    checkpoints: Checkpoints
    state: State
    manifest: Manifest
    sandbox: Sandbox
    access: "TrialAccess | None"
    referee: Referee
    dialogue: Dialogue
    attempt: Attempt
    progress: Callable[[str], None]

    def keep(self, conversation: str) -> None:
        self._note(conversation=conversation)

    def _note(self, **news: Any) -> None:
        self.state = self.state.model_copy(update=news)
        self.attempt.rounds = self.state.rounds

    def messages(self, pristine: Tree, tree: Tree) -> Iterator[str]:
        """The agent's clock stands still between its rounds."""
        while True:
            if self.supervisor.awaits_decision(self.state.rounds):
                with self._off_the_clock():
                    self._decide(tree)
            if not (following := self.supervisor.next_round(self.state.rounds)):
                return
            self.progress(f"round {len(self.state.rounds) + 1}: {following[0]}")
            yield following[1]
            with self._off_the_clock():
                if not self._ended_well(following[0]):
                    return
                tree = self.sandbox.get(self.sandbox.places.workspace, pristine).tree
                if self.state.conversation:
                    self.checkpoints.save(
                        Checkpoint(self.state, tree, self.sandbox.get(self.sandbox.places.home, {}).tree)
                    )

    @contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        """Nothing works on meanwhile. A command is started anew for each round, so resuming changes nothing for it."""
        lives_on = self.manifest.protocol != "command"
        with self.referee.paused():
            if lives_on:
                self.sandbox.pause(True)
            else:
                self.sandbox.kill()
            yield
            if lives_on:
                self.sandbox.pause(False)

    def _decide(self, tree: Tree) -> None:
        rounds = self.state.rounds
        try:
            self._note(rounds=(*rounds[:-1], self.supervisor.decided(rounds, tree)))
        finally:
            self.checkpoints.save_driver_usage(self.attempt.driver_usage)
        if self.state.conversation:
            self.checkpoints.update(self.state)

    def _ended_well(self, phase: Phase) -> bool:
        account, answer = self.access.standing() if self.access else None, self.dialogue.answer
        if self.referee.has_halted or self.sandbox.exceeded:
            return False
        if account and account.outage:  # By the final account it may be over, and half a trial would be graded.
            raise FaultError("provider", account.outage, account.may_pass)
        flags = self.attempt.flags
        if account:
            answer, flags = account.answer if self.manifest.answer == "model" else answer, [*flags, *account.flags]
            self._note(usage=account.usage, model_seconds=account.model_seconds, threads=tuple(account.threads))
        rounds = (*self.state.rounds, Round(phase=phase, answer=whole(answer[: 1 << 16])))
        self._note(rounds=rounds, seconds=self.referee.seconds, flags=tuple(flags))
        self._note(dialogue=tuple(self.dialogue.thread(1).steps))
        return True
