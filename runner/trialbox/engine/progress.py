"""What the engine tells whoever is watching."""

from pathlib import Path
from typing import Protocol

from trialbox.core.results import RunMeta, Slot, TrialResult


class Progress(Protocol):
    def preparing(self, line: str) -> None: ...

    def begun(self, folder: Path, meta: RunMeta, trials: int, jobs: int) -> None: ...

    def started(self, slot: Slot) -> None: ...

    def finished(self, result: TrialResult) -> None: ...
