"""One trial, from its spec to its saved result."""

import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from trialbox.core.errors import FaultError, is_disk_full
from trialbox.core.grading import Grade
from trialbox.core.results import Fault, TestCount, TrialResult
from trialbox.engine.attempt import Attempt, run_agent
from trialbox.engine.judge import Judge
from trialbox.engine.worker import TrialSpec, Worker
from trialbox.store.changes import save_changes

MAX_FLAGS = 50
Result = TypeVar("Result")


def run_trial(spec: TrialSpec, worker: Worker) -> TrialResult:
    """Each attempt is saved in a folder of its own. Only one that ends in a passing fault is followed by another."""
    results: list[TrialResult] = []
    try:
        _retrying(partial(_attempt, spec, worker, results), spec, worker)
    except FaultError:
        if worker.stopping.is_set():
            raise
    return results[-1]


def _retrying(work: Callable[[], Result], spec: TrialSpec, worker: Worker) -> Result:
    def sleep(seconds: float) -> None:
        if worker.stopping.wait(seconds):
            raise FaultError("runner", "the run was stopped")

    return Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, FaultError) and error.may_pass),
        stop=stop_after_attempt(1 + spec.retries),
        wait=wait_exponential(exp_base=4, max=120),
        sleep=sleep,
        reraise=True,
    )(work)


def _attempt(spec: TrialSpec, worker: Worker, results: list[TrialResult]) -> None:
    """Saves a result and adds it to the list. If it has a fault, that is then raised."""
    relative, earlier = worker.folder.new_attempt(spec.slot)
    folder, attempt, fault = worker.folder.path / relative, Attempt(), None
    try:
        grades = _play(spec, worker, folder, attempt)
        attempt.flags += [flag for grade in grades for flag in grade.flags]
        verdict = _verdict(grades)
    except Exception as error:
        if worker.stopping.is_set() or is_disk_full(error):
            raise
        fault = error if isinstance(error, FaultError) else FaultError("runner", repr(error))
        if fault.owner in ("runner", "grader"):
            (folder / "error.log").write_text(traceback.format_exc(), encoding="utf-8", errors="backslashreplace")
        verdict = {"fault": Fault(owner=fault.owner, message=str(fault))}
    flags = list(dict.fromkeys(attempt.flags))
    attempt.flags = flags[:MAX_FLAGS] + [f"and {len(flags) - MAX_FLAGS} more"] * (len(flags) > MAX_FLAGS)
    known = {name: value for name, value in vars(attempt).items() if name in TrialResult.model_fields}
    known |= {"scripted": bool(spec.route and spec.route.scripted), "folder": relative, "earlier_attempts": earlier}
    results.append(TrialResult(**dict(spec.slot), **known, **verdict))
    worker.folder.save(results[-1])
    if fault:
        raise fault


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
        raise attempt.provider_fault
    try:
        grades = _retrying(partial(judge.grade, submission, folder), spec, worker)
    except FaultError as fault:  # Grading has had its own tries. They earn the agent no other.
        raise FaultError(fault.owner, str(fault)) from fault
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
