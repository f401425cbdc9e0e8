"""Progress on stderr: live on a terminal, plain lines anywhere else."""

import math
import os
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trialbox.cli.interrupts import on_interrupt_say
from trialbox.core.results import RunMeta, Slot, TrialResult
from trialbox.engine.outlay import Outlay
from trialbox.engine.progress import Progress
from trialbox.report.tables import entrant, outcome, printable
from trialbox.report.view import SCRIPTED_NOTICE


def how_to_resume(folder: Path, cluster: str | None) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    words = ["trialbox", "resume", str(folder), *(["--cluster", cluster] if cluster else [])]
    return f"To run what has no score: {join(words)}"


class PlainDisplay(Progress):
    QUIET_SECONDS = 10.0

    def __init__(self, cluster: str | None = None) -> None:
        self._cluster = cluster
        self._done = self._total = 0
        self._subject, self._quiet_until = "", 0.0
        self._next_news: dict[int, float] = {}
        self._held_back: threading.Timer | None = None

    def _drop_held_back(self) -> None:
        if self._held_back:
            self._held_back.cancel()

    def write(self, line: str) -> None:
        self._drop_held_back()
        print(printable(line) + "\n", end="", file=sys.stderr, flush=True)  # One write, as two threads call this.

    def quote(self, outlay: Outlay) -> None:
        if outlay.is_paid:
            self.write(outlay.sentence)

    def preparing(self, line: str) -> None:
        """The first line about each thing, then the latest every few seconds, since that is what explains a silence."""
        subject, wait = line.partition(":")[0], self._quiet_until - time.monotonic()
        if subject != self._subject or wait <= 0:
            self._subject, self._quiet_until = subject, time.monotonic() + self.QUIET_SECONDS
            self.write(f"Preparing {line}"[:160])
            return
        self._drop_held_back()
        self._held_back = timer = threading.Timer(wait, self.preparing, [line])
        timer.daemon = True
        timer.start()

    def begun(self, folder: Path, meta: RunMeta, trials: int, jobs: int) -> None:
        self._total = trials
        on_interrupt_say(how_to_resume(folder, self._cluster))
        count = "Up to " * meta.until_decided + f"{trials} trial{'s' * (trials != 1)}"
        self.write(f"{count} on {meta.isolation.backend}, {jobs} at once, seed {meta.seed}, in {folder}")
        if meta.scripted:
            self.write(SCRIPTED_NOTICE)

    def started(self, slot: Slot) -> None:
        self._next_news[slot.order] = 0.0

    def advanced(self, slot: Slot, line: str) -> None:
        """One line every few seconds. The trial's progress.log has them all."""
        if time.monotonic() > self._next_news.get(slot.order, math.inf):
            self._next_news[slot.order] = time.monotonic() + 5
            self.write(f"  {slot.task}, {entrant(slot)}: {line}"[:200])

    def finished(self, result: TrialResult) -> None:
        self._done += 1
        self._next_news.pop(result.order, None)
        self.write(f"[{self._done}/{self._total}] {result.task}, {entrant(result)}: {outcome(result)}")


@contextmanager
def display(cluster: str | None = None) -> Iterator[PlainDisplay]:
    if not sys.stderr.isatty():
        yield PlainDisplay(cluster)
        return
    from trialbox.cli.live import LiveDisplay

    live = LiveDisplay(cluster)
    with live.bars:
        yield live
