"""The executor that runs trials on this machine."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from trialbox.core.errors import Item, Result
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
    def announced() -> Iterator[TrialSpec]:
        for spec in specs:
            started(spec.slot)
            yield spec

    run_each(lambda spec: run_trial(spec, worker), announced(), jobs, finished, worker.stop)


def run_each(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int,
    finished: Callable[[Result], None],
    stop: Callable[[], None],
) -> None:
    """An item is asked for when its work can start. Any exception, a callback's too, ends the work in progress."""
    running: set[Future[Result]] = set()

    def wait_until(most: int) -> None:
        while len(running) > most:
            # With no timeout, Windows would not deliver Ctrl-C.
            for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                running.remove(future)
                finished(future.result())

    with ThreadPoolExecutor(jobs) as pool:
        try:
            for item in items:
                running.add(pool.submit(work, item))
                wait_until(jobs - 1)
            wait_until(0)
        except BaseException:
            stop()
            raise
