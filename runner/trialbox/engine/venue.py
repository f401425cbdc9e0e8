"""Where a run's trials take place. A cluster's workers each open this machine's kind."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from trialbox import registry
from trialbox.core.results import RunMeta, Slot, TrialResult
from trialbox.core.rounds import Bounds
from trialbox.core.sandbox import Say
from trialbox.core.shipment import Holding
from trialbox.engine.bench import Bench, Terms
from trialbox.engine.equipping import require_safe_looks
from trialbox.engine.preparing import Roots, prepare
from trialbox.engine.progress import Progress, unhurried
from trialbox.engine.provenance import describe_run
from trialbox.engine.selection import Selection
from trialbox.engine.site import jobs_that_fit, network_of, open_bench
from trialbox.engine.worker import TrialSpec, Worker
from trialbox.settings import Settings
from trialbox.store.folder import RunFolder

if TYPE_CHECKING:
    from trialbox.engine.models import Models
    from trialbox.gateway.allowance import Budget


@dataclass(frozen=True)
class Programme:
    folder: RunFolder
    batches: Iterable[Iterable[Slot]]
    """Each must end before the next is asked for."""
    goes_on: Callable[[], bool]
    """Whether another trial may start."""
    finished: Callable[[TrialResult], None]


class StoppedError(Exception):
    """The run cannot go on, and can be resumed."""


class Venue(Protocol):
    @property
    def jobs(self) -> int: ...

    def describe(self, run: Path) -> RunMeta: ...

    def carry_out(self, programme: Programme, progress: Progress) -> None: ...


@dataclass(frozen=True)
class Here:
    selection: Selection
    settings: Settings
    bench: Bench
    models: "Models | None"
    roots: Roots
    variables: Mapping[str, str] = field(repr=False)

    @property
    def jobs(self) -> int:
        return self.settings.jobs or jobs_that_fit(self.bench.isolation, self.selection.limits.values())

    def describe(self, run: Path) -> RunMeta:
        routes = self.models.routes if self.models else {}
        return describe_run(self.selection, self.settings, self.bench, routes, self.roots, self.jobs, run)

    def spec(self, slot: Slot) -> TrialSpec:
        selection, settings, agent = self.selection, self.settings, self.selection.agents[slot.agent]
        is_driven = bool(settings.driver_model)
        return TrialSpec(
            slot=slot,
            task=selection.tasks[slot.task].ref,
            agent=agent,
            route=self.models.routes[slot.model] if self.models and slot.model else None,
            root=self.roots[slot.task, slot.agent],
            terms=Terms(
                root=self.roots[slot.task, None], limits=selection.limits[slot.task], network=network_of(settings)
            ),
            validate_first=bool(self.models or is_driven),
            rounds=Bounds(plan=settings.plan_rounds, work=settings.work_rounds)
            if is_driven and agent.manifest.command
            else None,
            retries=settings.retries,
        )

    def worker(self, folder: RunFolder, advanced: Callable[[Slot, str], None] = lambda *_: None) -> Worker:
        return Worker(self.bench, folder, self.selection.tasks, self.variables, self.models, advanced)

    def carry_out(self, programme: Programme, progress: Progress) -> None:
        execute = registry.load("executors", self.settings.executor)
        with unhurried(progress) as advanced:
            worker = self.worker(programme.folder, advanced)
            for batch in programme.batches:
                specs = map(self.spec, takewhile(lambda _: programme.goes_on(), batch))
                execute(specs, worker, self.jobs, progress.started, programme.finished)


@contextmanager
def open_here(
    selection: Selection,
    settings: Settings,
    variables: Mapping[str, str],
    budget: "Budget | None",
    logs_of: Callable[[str], Path],
    say: Say,
    checked: Callable[[], None] = lambda: None,
    holdings: Sequence[Holding] = (),
) -> Iterator[Here]:
    """`checked` is called before anything is prepared."""
    registry.load("executors", settings.executor)
    tasks, agents, models = selection.tasks.values(), selection.agents.values(), None
    with ExitStack() as stack:
        if any(entrant.model for entrant in selection.entrants):
            from trialbox.engine.models import Models

            models = stack.enter_context(closing(Models(selection, settings, variables, budget)))
            models.check()
        bench = stack.enter_context(open_bench(tasks, settings, selection.private, logs_of, variables, holdings))
        if bench.judges:
            from trialbox.engine.models import refuse_leaks

            refuse_leaks(selection.entrants, bench.judges.keys, variables)
        if settings.driver_model:
            require_safe_looks(agents, bench.isolation)
        checked()
        roots = prepare(bench.backend, bench.isolation.machine, tasks, agents, say)
        if models:
            models.warm_up()
        yield Here(selection, settings, bench, models, roots, variables)
