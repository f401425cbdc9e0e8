"""What the engine tells whoever is watching."""

import queue
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from trialbox.core.background import in_thread
from trialbox.core.results import RunMeta, Slot, TrialResult


class Progress:
    """By itself it shows nothing."""

    def preparing(self, line: str) -> None: ...

    def write(self, line: str) -> None:
        """A line that stays."""

    def begun(self, folder: Path, meta: RunMeta, trials: int, jobs: int) -> None: ...

    def started(self, slot: Slot) -> None: ...

    def advanced(self, slot: Slot, line: str) -> None:
        """What an agent says of its own progress. It is called from another thread, also after the trial's end."""

    def finished(self, result: TrialResult) -> None: ...


@contextmanager
def unhurried(progress: Progress) -> Iterator[Callable[[Slot, str], None]]:
    """`advanced`, such that a stalled terminal costs an agent no time. What cannot wait its turn is dropped."""
    waiting: queue.Queue[tuple[Slot, str] | None] = queue.Queue()

    def show() -> None:
        while news := waiting.get():
            with suppress(OSError):
                progress.advanced(*news)

    thread = in_thread(show)
    try:
        yield lambda slot, line: waiting.put((slot, line)) if waiting.qsize() < 1000 else None
    finally:
        waiting.put(None)
        thread.join(1)
