"""The client's side of the run's budget, which it keeps for all workers as a gateway does for its trials."""

from collections.abc import Mapping

from trialbox.core.usage import Usage
from trialbox.gateway.allowance import Budget


class Purse:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._charged: dict[str, float] = {}
        self._held: dict[str, dict[str, float]] = {}
        self._waiting: dict[str, list[tuple[str, Usage]]] = {}
        """By worker, in the order in which they are served."""
        self._refused: set[str] = set()

    def count(self, ticket: str, usage: Usage, dearest: float = 0.0) -> None:
        """All that a trial has used since it was handed over."""
        before = self._charged.get(ticket, 0.0)
        self._charged[ticket] = max(before, usage.cost_usd or 0.0)
        self._budget.charge(self._charged[ticket] - before, dearest)

    def settle(self, ticket: str, dollars: float) -> None:
        """By the trial's own files."""
        self._budget.charge(dollars - self._charged.pop(ticket, 0.0))

    def see(self, worker: str, calls: Mapping[str, Usage]) -> None:
        held = self._held.setdefault(worker, {})
        for name in held.keys() - calls.keys():
            self._budget.release(held.pop(name), Usage())
        self._waiting[worker] = [(name, most) for name, most in calls.items() if name not in held]

    def write_off(self, worker: str) -> None:
        """The calls that a lost worker had in flight may have been paid for."""
        self._budget.charge(sum(self._held.get(worker, {}).values()))
        self.see(worker, {})

    def decide(self) -> set[str]:
        """Returns the workers for which there are new answers."""
        answered = set()
        while self._waiting and self._budget.has_room:
            worker = next(iter(self._waiting))
            if calls := self._waiting.pop(worker):
                name, most = calls[0]
                self._held[worker][name], self._waiting[worker] = self._budget.hold(most), calls[1:]
                answered.add(worker)
        if self._budget.is_spent:
            answered |= {worker for worker, calls in self._waiting.items() if calls} - self._refused
            self._refused |= answered
        return answered

    def answers(self, worker: str) -> dict[str, bool]:
        refused = self._waiting.get(worker, ()) if self._budget.is_spent else ()
        return {name: False for name, _ in refused} | dict.fromkeys(self._held.get(worker, ()), True)
