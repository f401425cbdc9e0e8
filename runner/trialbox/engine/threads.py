"""The executor that runs trials on this machine."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from trialbox.core.results import Slot, TrialResult
from trialbox.engine.trial import run_trial
from trialbox.engine.worker import TrialSpec, Worker


def execute(
    specs: Iterable[TrialSpec],
    worker: Worker,
    jobs: int,
    started: Callable[[Slot], None],
    finished: Callable[[TrialResult], None],
) -> None:
    """A spec is asked for when its trial can start. Any exception, a callback's too, ends those in progress."""
    running: set[Future[TrialResult]] = set()

    def wait_until(most: int) -> None:
        while len(running) > most:
            # With no timeout, Windows would not deliver Ctrl-C.
            for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                running.remove(future)
                finished(future.result())

    with ThreadPoolExecutor(jobs) as pool:
        try:
            for spec in specs:
                started(spec.slot)
                running.add(pool.submit(run_trial, spec, worker))
                wait_until(jobs - 1)
            wait_until(0)
        except BaseException:
            worker.stop()
            raise
