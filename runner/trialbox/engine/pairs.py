"""Keeps the record of a task and repeat whose trials ran in more than one place."""

from trialbox.core.results import TrialResult
from trialbox.store.folder import RunFolder

APART = "ran on another worker than the rest of its task and repeat"


class Pairs:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._homes: dict[tuple[str, int], str | None] = {}
        for result in folder.results():  # A runner may have been killed between a result and its flag.
            self.see(result)

    def see(self, result: TrialResult) -> TrialResult:
        """The first score of a task and repeat says where the others belong."""
        if not result.counts or APART in result.agent_flags:
            return result
        if self._homes.setdefault((result.task, result.repeat), result.worker) != result.worker:
            flags = {"flags": (*result.flags, APART), "agent_flags": (*result.agent_flags, APART)}
            self._folder.save(result := result.model_copy(update=flags))
        return result
