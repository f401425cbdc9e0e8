"""One trial, from its spec to its saved result."""

import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from trialbox.core.errors import FaultError
from trialbox.core.grading import Grade
from trialbox.core.results import Fault, TestCount, TrialResult
from trialbox.engine.attempt import Attempt, run_agent
from trialbox.engine.judge import Judge
from trialbox.engine.worker import TrialSpec, Worker
from trialbox.store.changes import save_changes

MAX_FLAGS = 50


def run_trial(spec: TrialSpec, worker: Worker) -> TrialResult:
    relative = worker.folder.trial(spec.slot)
    folder, attempt = worker.folder.path / relative, Attempt()
    try:
        grades = _play(spec, worker, folder, attempt)
        attempt.flags += [flag for grade in grades for flag in grade.flags]
        verdict = _verdict(grades)
    except Exception as error:
        if worker.stopping.is_set():
            raise
        fault = error if isinstance(error, FaultError) else FaultError("runner", repr(error))
        if fault.owner in ("runner", "grader"):
            (folder / "error.log").write_text(traceback.format_exc(), encoding="utf-8", errors="backslashreplace")
        verdict = {"fault": Fault(owner=fault.owner, message=str(fault))}
    flags = list(dict.fromkeys(attempt.flags))
    attempt.flags = flags[:MAX_FLAGS] + [f"and {len(flags) - MAX_FLAGS} more"] * (len(flags) > MAX_FLAGS)
    scripted = bool(spec.route and spec.route.scripted)
    known = {name: value for name, value in vars(attempt).items() if name in TrialResult.model_fields}
    result = TrialResult(**dict(spec.slot), **known, **verdict, scripted=scripted, folder=relative)
    worker.folder.save(result)
    return result


def _play(spec: TrialSpec, worker: Worker, folder: Path, attempt: Attempt) -> Sequence[Grade]:
    task = worker.tasks[spec.task.id]
    judge = Judge(spec, worker, task)
    if spec.agent.is_oracle and task.solution is None:
        raise FaultError("task", "it has no solution/ for the oracle")
    if spec.route:
        judge.reference()  # No model call is spent on a broken task.
    submission = run_agent(spec, worker, task, folder, attempt)
    save_changes(folder, task.workspace, submission)
    if attempt.provider_fault:
        raise FaultError("provider", attempt.provider_fault)
    grades = judge.grade(submission, folder)
    if spec.agent.is_oracle and (failed := [grade.reason for grade in grades if not grade.passed]):
        raise FaultError("task", f"the reference solution passes only sometimes: {failed[0]}")
    return grades


def _verdict(grades: Sequence[Grade]) -> dict[str, Any]:
    outcomes = [outcome for grade in grades for outcome in (grade.tests or {}).values()]
    has_tests = any(grade.tests is not None for grade in grades)
    return {
        "passed": all(grade.passed for grade in grades),
        "score": sum(grade.score for grade in grades) / len(grades),
        "tests": TestCount(passed=outcomes.count("passed"), total=len(outcomes)) if has_tests else None,
        "grades": tuple(grade.model_copy(update={"flags": grade.flags[:MAX_FLAGS]}) for grade in grades),
    }
