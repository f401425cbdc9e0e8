"""Stops a run whose first trials all end in the same fault."""

import re

from trialbox.core.results import TrialResult

ENOUGH = 5


class FutileRunError(Exception):
    pass


class Futility:
    """A task's own fault counts once for that task, and not at all on resuming, where such trials come first."""

    def __init__(self, resumed: bool) -> None:
        self._resumed = resumed
        self._kinds: set[str | None] = set()
        self._witnesses: set[object] = set()

    def see(self, result: TrialResult) -> None:
        fault = result.fault
        if len(self._kinds) > 1 or (fault and fault.owner == "task" and self._resumed):
            return
        # Ids, counts and folder names differ from one trial to the next.
        self._kinds.add(fault.owner + re.sub(r"\S*[\d/]\S*", "", fault.message) if fault else None)
        if fault and len(self._kinds) == 1:
            self._witnesses.add(result.task if fault.owner == "task" else result.order)
            if len(self._witnesses) >= ENOUGH:
                raise FutileRunError(f"its first trials all ended in one {fault.owner} fault: {fault.message}")
