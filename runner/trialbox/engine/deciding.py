"""Which of a run's trials are still worth starting."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from trialbox.core.results import RunMeta, Slot, TrialResult
from trialbox.stats.race import PlanOrder


class Decider:
    """For --until-decided. Trials in progress at the decision run to their end, and are in no statistic."""

    def __init__(self, meta: RunMeta, earlier: Iterable[TrialResult]) -> None:
        self._meta, self._results = meta, {result.order: result for result in earlier}
        self._order: PlanOrder | None = None

    def batches(self, slots: Sequence[Slot]) -> Iterator[Iterable[Slot]]:
        """Each must end before the next is asked for.

        The faults among the tasks that were taken come first. Their scores go back into their own places in the
        sequence, which may move the decision either way.
        """
        taken = set(PlanOrder(self._meta, self._results.values()).tasks)
        yield [slot for slot in slots if slot.task in taken]
        rest = {slot.order: slot for slot in slots if slot.task not in taken}
        self._order = order = PlanOrder(self._meta, (r for r in self._results.values() if r.order not in rest))
        yield takewhile(lambda _: not order.decided, rest.values())

    @property
    def has_decided(self) -> bool:
        return bool(self._order and self._order.decided)

    def see(self, result: TrialResult) -> None:
        self._results[result.order] = result
        if self._order:
            self._order.see(result)
