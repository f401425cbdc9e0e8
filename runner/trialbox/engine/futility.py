"""Stops a run whose first trials all end in the same fault."""

import re
from collections.abc import Container

from trialbox.core.results import TrialResult

ENOUGH = 5


class FutileRunError(Exception):
    pass


class Futility:
    """One broken task must not stop the others, though its trials come together, and come first on resuming.

    So only a provider's fault counts for each trial. Any other counts once for each task, and not if the trial had a
    fault before the run was resumed.
    """

    def __init__(self, faulted_before: Container[int]) -> None:
        self._faulted_before = faulted_before
        self._kinds: set[str | None] = set()
        self._witnesses: set[object] = set()

    def see(self, result: TrialResult) -> None:
        fault = result.fault
        if len(self._kinds) > 1 or (fault and fault.owner != "provider" and result.order in self._faulted_before):
            return
        # Ids, counts and folder names differ from one trial to the next.
        self._kinds.add(fault.owner + re.sub(r"\S*[\d/]\S*", "", fault.message) if fault else None)
        if fault and len(self._kinds) == 1:
            self._witnesses.add(result.order if fault.owner == "provider" else result.task)
            if len(self._witnesses) >= ENOUGH:
                raise FutileRunError(f"its first trials all ended in one {fault.owner} fault: {fault.message}")
