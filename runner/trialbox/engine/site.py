"""Sets up what grading needs: for a run, for validating and for regrading."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from trialbox.core.limits import Limits
from trialbox.core.results import Network
from trialbox.core.sandbox import Isolation
from trialbox.core.shipment import Holding
from trialbox.core.task import Task
from trialbox.engine.bench import Bench, graders_of
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings, variables


def network_of(settings: Settings) -> Network:
    return Network(agent=tuple(sorted({*settings.allow_host})), grader=tuple(sorted({*settings.grader_allow_host})))


def jobs_that_fit(isolation: Isolation, limits: Iterable[Limits]) -> int:
    """So many that each could use all of its processors and memory at once."""
    fit = (min(isolation.cpus / limit.cpus, isolation.memory_mb / limit.memory_mb) for limit in limits)
    return max(1, int(min(fit)))


@contextmanager
def open_bench(
    tasks: Collection[Task],
    settings: Settings,
    private: list[Path],
    logs_of: Callable[[str], Path],
    known: Mapping[str, str] | None = None,
    holdings: Sequence[Holding] = (),
) -> Iterator[Bench]:
    """`known` takes the place of the user's variables."""
    with ExitStack() as stack:
        judges = None
        if settings.driver_model or any(grader.judge for task in tasks for grader in graders_of(task)):
            from trialbox.engine.judges import Judges

            judges = stack.enter_context(closing(Judges(tasks, settings, known or variables())))
            judges.check()
        backend, isolation = stack.enter_context(choose_backend(settings, private, holdings))
        yield Bench(backend, isolation, settings.cache_dir, logs_of, judges)
