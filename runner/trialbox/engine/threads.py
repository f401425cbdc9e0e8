"""The executor that runs trials on this machine."""

from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from trialbox.core.results import TrialResult
from trialbox.engine.progress import Progress
from trialbox.engine.trial import run_trial
from trialbox.engine.worker import TrialSpec, Worker


def execute(specs: Iterable[TrialSpec], worker: Worker, jobs: int, progress: Progress) -> None:
    """Trials start in the plan's order."""
    running: set[Future[TrialResult]] = set()

    def wait_until(most: int) -> None:
        while len(running) > most:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                running.remove(future)
                progress.finished(future.result())

    with ThreadPoolExecutor(jobs) as pool:
        try:
            for spec in specs:
                wait_until(jobs - 1)
                progress.started(spec.slot)
                running.add(pool.submit(run_trial, spec, worker))
            wait_until(0)
        except BaseException:
            worker.stop()
            raise
