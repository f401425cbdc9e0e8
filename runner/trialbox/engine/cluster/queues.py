"""Which worker each trial waits for. All agents of one task and repeat go to the worker that took the first."""

from bisect import insort
from collections import defaultdict
from collections.abc import Container
from operator import attrgetter

from trialbox.core.results import Slot

Block = tuple[str, int]


def block_of(slot: Slot) -> Block:
    return slot.task, slot.repeat


class Queues:
    def __init__(self) -> None:
        self.homes: dict[Block, str] = {}
        self._waiting: dict[str | None, list[Slot]] = defaultdict(list)

    def __bool__(self) -> bool:
        return any(self._waiting.values())

    def add(self, slot: Slot) -> None:
        insort(self._waiting[self.homes.get(block_of(slot))], slot, key=attrgetter("order"))

    def keep_only(self, workers: Container[str]) -> None:
        """What waited for any other goes, block by block, to whichever has room first."""
        for name in [name for name in self._waiting if name is not None and name not in workers]:
            for slot in self._waiting.pop(name):
                self.homes.pop(block_of(slot), None)
                self.add(slot)

    def waits_for(self, worker: str) -> bool:
        return bool(self._waiting.get(worker))

    def take(self, worker: str) -> Slot | None:
        own, free = self._waiting[worker], self._waiting[None]
        if free and not own:
            self.homes[block := block_of(free[0])] = worker
            while free and block_of(free[0]) == block:
                own.append(free.pop(0))
        return own.pop(0) if own else None
