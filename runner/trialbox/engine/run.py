"""A whole run. All that can be found wrong is found before its folder is made."""

from contextlib import ExitStack
from dataclasses import dataclass

from trialbox import registry
from trialbox.core.errors import InputError
from trialbox.core.results import Slot
from trialbox.engine.preparing import prepare
from trialbox.engine.progress import Progress
from trialbox.engine.provenance import describe_run
from trialbox.engine.selection import Selection
from trialbox.engine.worker import TrialSpec, Worker
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings, variables
from trialbox.store.folder import RunFolder, require_unused


@dataclass(frozen=True)
class Ending:
    folder: RunFolder
    interrupted: bool


def run(selection: Selection, settings: Settings, progress: Progress) -> Ending:
    if not selection.entrants:
        raise InputError("no agent to run. Add --agent NAME, such as --agent codex or --agent oracle.")
    if settings.out:
        require_unused(settings.out)
    execute = registry.load("executors", settings.executor)
    agents = {entrant.agent.name: entrant.agent for entrant in selection.entrants}
    overrides = {"seconds": settings.time_limit, "steps": settings.max_steps}
    overrides = {name: value for name, value in overrides.items() if value}
    limits = {name: task.limits.model_copy(update=overrides) for name, task in selection.tasks.items()}
    host, models = variables(), None

    with ExitStack() as stack:
        if any(entrant.model for entrant in selection.entrants):
            from trialbox.engine.models import Models

            models = Models(selection.entrants, settings, host)
            stack.callback(models.close)
            models.check()
        backend, isolation = choose_backend(settings, selection.private)
        stack.callback(backend.close)
        roots = prepare(backend, isolation.machine, selection.tasks.values(), agents.values(), progress.preparing)
        if models:
            models.warm_up()
        routes = models.routes if models else {}
        meta = describe_run(selection, settings, isolation, routes, roots, limits)
        folder = RunFolder.create(settings.out, meta)
        progress.begun(folder.path, meta)

        def spec(slot: Slot) -> TrialSpec:
            return TrialSpec(
                slot=slot,
                task=selection.tasks[slot.task].ref,
                agent=agents[slot.agent],
                route=routes[slot.model] if slot.model else None,
                limits=limits[slot.task],
                root=roots[slot.task, slot.agent],
                grading_root=roots[slot.task, None],
            )

        worker = Worker(backend, isolation.machine, folder, selection.tasks, host, models)
        try:
            execute(map(spec, selection.plan), worker, settings.jobs, progress)
        except KeyboardInterrupt:
            return Ending(folder, interrupted=True)
    return Ending(folder, interrupted=False)
