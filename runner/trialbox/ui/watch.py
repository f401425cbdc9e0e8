"""Follows one run's folder, and reads each trial once."""

import os
from contextlib import suppress
from pathlib import Path

from trialbox.core.results import RunMeta, TrialResult
from trialbox.core.runs import META
from trialbox.store.folder import RunFolder


def changed_at(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0.0


class Watch:
    def __init__(self, folder: RunFolder) -> None:
        self.folder, self.meta_time = folder, changed_at(folder.path / META)
        self.meta: RunMeta = folder.meta()
        self._by_trial: dict[str, TrialResult] = {}
        self.published = changed_at(folder.path / "run.jsonl") >= self.meta_time
        """Whether the reports have all that is known."""
        if self.published:
            try:
                lines = (folder.path / "run.jsonl").read_bytes().splitlines()
                self._by_trial = {
                    Path(one.folder).parent.name: one for one in map(TrialResult.model_validate_json, lines)
                }
            except ValueError:  # It is edited, or lacks the answers of rounds. The trials' own files have all.
                self.published = False

    @property
    def results(self) -> list[TrialResult]:
        return list(self._by_trial.values())

    def refresh(self) -> bool:
        """Whether there is news. A score is final, short of a regrade, which writes the run's record anew."""
        news, trials = False, self.folder.path / "trials"
        for name in os.listdir(trials) if trials.is_dir() else ():
            known = self._by_trial.get(name)
            result = None if known and known.counts else self.folder.last_result(trials / name)
            if result and not (known and (known.folder, known.fault) == (result.folder, result.fault)):
                self._by_trial[name], self.published, news = result, False, True
        return news
