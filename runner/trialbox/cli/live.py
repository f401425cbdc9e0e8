"""The live display: a bar for the run, and a line for each trial in progress."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Column

from trialbox.cli.display import PlainDisplay
from trialbox.core.results import RunMeta, Slot, TrialResult
from trialbox.report.tables import entrant, printable


class LiveDisplay(PlainDisplay):
    def __init__(self, cluster: str | None = None) -> None:
        super().__init__(cluster)
        text = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
        columns = SpinnerColumn(), TimeElapsedColumn(), BarColumn(20), text
        self.bars = Progress(*columns, console=Console(stderr=True), transient=True, expand=True, refresh_per_second=5)
        self._whole = self.bars.add_task("Preparing", total=None)
        self._running: dict[int, TaskID] = {}
        self._counts: Counter[bool | None] = Counter()

    def write(self, line: str) -> None:
        self.bars.console.out(printable(line), highlight=False)

    def preparing(self, line: str) -> None:
        self.bars.update(self._whole, description=printable(f"Preparing {line}"))

    def begun(self, folder: Path, meta: RunMeta, trials: int, jobs: int) -> None:
        super().begun(folder, meta, trials, jobs)
        self.bars.reset(self._whole, total=trials, description=f"0 of {trials}")

    def started(self, slot: Slot) -> None:
        self._running[slot.order] = self.bars.add_task(printable(f"  {slot.task}, {entrant(slot)}"), total=None)

    def advanced(self, slot: Slot, line: str) -> None:
        with suppress(KeyError):  # The trial has ended.
            text = printable(f"  {slot.task}, {entrant(slot)}: {line}")
            self.bars.update(self._running[slot.order], description=text)

    def finished(self, result: TrialResult) -> None:
        self.bars.remove_task(self._running.pop(result.order))
        self._counts[result.passed] += 1
        super().finished(result)
        counts = f"{self._counts[True]} passed, {self._counts[False]} failed, {self._counts[None]} with a fault"
        self.bars.update(self._whole, advance=1, description=f"{self._done} of {self._total}: {counts}")
