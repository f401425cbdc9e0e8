"""Grades a run's stored work again, with today's tasks and no agent."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from threading import Event

from trialbox.core.errors import InputError
from trialbox.core.results import EarlierVerdict, RunMeta, TrialResult, Verdict
from trialbox.core.sandbox import Say
from trialbox.core.task import Task
from trialbox.core.tree import tree_digest
from trialbox.engine.assessing import write_assessment
from trialbox.engine.bench import Bench, Terms
from trialbox.engine.examiner import Examiner
from trialbox.engine.grading import submission_of
from trialbox.engine.preparing import prepare
from trialbox.engine.provenance import task_record
from trialbox.engine.recorded import driver_of, places_of, tasks_of
from trialbox.engine.scoring import verdict_of
from trialbox.engine.selection import private_paths
from trialbox.engine.site import network_of, open_bench
from trialbox.engine.threads import run_each
from trialbox.engine.trial import outcome_of, with_verdict
from trialbox.settings import Judge, Settings
from trialbox.store.changes import load_changes
from trialbox.store.folder import RunFolder


@dataclass(frozen=True)
class Regraded:
    before: TrialResult
    after: TrialResult


def regrade(folder: RunFolder, settings: Settings, say: Say, done: Callable[[Regraded], None]) -> None:
    """Each trial is saved as it is graded. The reports say so if this ends before all have been."""
    meta = folder.meta()
    with folder.claim():
        kept = {
            "judge": settings.judge or Judge(**meta.request.judge),
            **driver_of(meta, settings.models),
            "allow_host": meta.network.agent,
            "grader_allow_host": settings.grader_allow_host or meta.network.grader,
        }
        backend = meta.isolation.backend if settings.backend == "auto" else settings.backend
        settings = settings.model_copy(update={**places_of(folder.path, meta), **kept, "backend": backend})
        tasks, folders = tasks_of(folder.path, meta, settings.task)
        results = [result for result in folder.results() if result.task in tasks and folder.has_work(result)]
        for name in sorted({result.task for result in results}):
            if tasks[name].asked != meta.tasks[name].asked:
                raise InputError(
                    f"task {name!r} now asks for something else than its agents were asked. Start a new run."
                )
        with open_bench(tasks.values(), settings, private_paths(settings, folders), folder.reference) as bench:
            roots = prepare(bench.backend, bench.isolation.machine, tasks.values(), (), say)
            terms = {
                name: Terms(root=roots[name, None], limits=task.limits, network=network_of(settings))
                for name, task in tasks.items()
            }
            folder.write_meta(_regraded(meta, tasks, terms, bench, {result.task for result in results}))

            def again(result: TrialResult) -> Regraded:
                examiner = Examiner(bench, terms[result.task], tasks[result.task])
                return Regraded(result, _again(folder, meta, result, examiner, bench.stopping))

            run_each(again, results, settings.jobs or meta.jobs, done, bench.stop)


def _regraded(
    meta: RunMeta, tasks: dict[str, Task], terms: dict[str, Terms], bench: Bench, worked_on: set[str]
) -> RunMeta:
    """The limits, and the workspace that the agents were given, stay on record as they were."""
    records, network = dict(meta.tasks), meta.network
    for name, task in tasks.items():
        kept = {key: getattr(records[name], key) for key in ("limits", *["workspace"] * (name in worked_on))}
        records[name], network = (
            task_record(task, terms[name].root, task.limits, bench).model_copy(update=kept),
            terms[name].network,
        )
    mended = [name for name, task in tasks.items() if tree_digest(task.workspace) != records[name].workspace]
    note = f"{datetime.now(UTC).isoformat(timespec='seconds')} on {bench.isolation.backend}"
    note += f", with another workspace under the changes in {', '.join(mended[:5])}" * bool(mended)
    return meta.model_copy(update={"tasks": records, "network": network, "regraded": (*meta.regraded, note)})


def _again(folder: RunFolder, meta: RunMeta, result: TrialResult, examiner: Examiner, stopping: Event) -> TrialResult:
    work: Path = folder.path / result.folder
    logs = work / f"regrade-{len(result.earlier_verdicts) + 1}"

    def grade() -> Verdict:
        if any(model for _, model in meta.entrants):
            examiner.validate()
        if meta.request.agents[result.agent] == "oracle" and (reference := examiner.reference()):
            return verdict_of(reference, None)  # It stands for the reference, which may be what was mended.
        tree = load_changes(work, examiner.task.workspace)
        return examiner.grade(submission_of(tree, work, result), logs)

    earlier = EarlierVerdict(**{name: getattr(result, name) for name in EarlierVerdict.model_fields})
    record = result.model_copy(update={"earlier_verdicts": (*result.earlier_verdicts, earlier)})
    after = with_verdict(record, outcome_of(grade, stopping, logs)[0], examiner)
    if after.fault:  # So that resuming grades it, and does not run its agent again.
        folder.save_ungraded(after)
    write_assessment(folder, after, examiner.task, logs)
    folder.save(after)
    return after
