"""One trial, from its spec to its saved result."""

import traceback
from collections.abc import Sequence
from typing import Any

from tenacity import Retrying, retry_if_result, stop_after_attempt, wait_exponential

from trialbox.core.errors import FaultError, is_disk_full
from trialbox.core.grading import Grade
from trialbox.core.results import Fault, TestCount, TrialResult
from trialbox.engine.attempt import Attempt, run_agent
from trialbox.engine.judge import Judge
from trialbox.engine.worker import TrialSpec, Worker
from trialbox.store.changes import load_changes, save_changes

MAX_FLAGS = 50


def run_trial(spec: TrialSpec, worker: Worker) -> TrialResult:
    """Only a fault that may pass is followed by another try. An agent whose work was saved never runs again."""

    def sleep(seconds: float) -> None:
        if worker.stopping.wait(seconds):
            raise FaultError("runner", "the run was stopped")

    retrying = Retrying(
        retry=retry_if_result(lambda outcome: outcome[1]),
        stop=stop_after_attempt(1 + spec.retries),
        wait=wait_exponential(exp_base=4, max=120),
        sleep=sleep,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    return retrying(_try, spec, worker)[0]


def _try(spec: TrialSpec, worker: Worker) -> tuple[TrialResult, bool]:
    """The saved result, and whether its fault may pass."""
    record = worker.folder.next_attempt(spec.slot).model_copy(
        update={"scripted": bool(spec.route and spec.route.scripted)}
    )
    attempt = Attempt(
        record.stop, record.exit_code, record.seconds, record.model_seconds, record.usage, list(record.flags)
    )
    may_pass = False
    try:
        grades = _play(spec, worker, record, attempt)
        attempt.flags += [flag for grade in grades for flag in grade.flags]
        verdict = _verdict(grades)
    except Exception as error:
        if worker.stopping.is_set() or is_disk_full(error):
            raise
        fault = error if isinstance(error, FaultError) else FaultError("runner", repr(error))
        if fault.owner in ("runner", "grader"):
            worker.folder.write(f"{record.folder}/error.log", traceback.format_exc().encode(errors="replace").decode())
        verdict, may_pass = {"fault": Fault(owner=fault.owner, message=str(fault))}, fault.may_pass
    result = _with(record, attempt).model_copy(update=verdict)
    worker.folder.save(result)
    return result, may_pass


def _with(record: TrialResult, attempt: Attempt) -> TrialResult:
    flags = list(dict.fromkeys(attempt.flags))
    flags[MAX_FLAGS:] = [f"and {len(flags) - MAX_FLAGS} more"] * (len(flags) > MAX_FLAGS)
    known = {name: value for name, value in vars(attempt).items() if name in TrialResult.model_fields}
    return record.model_copy(update=known | {"flags": tuple(flags)})


def _play(spec: TrialSpec, worker: Worker, record: TrialResult, attempt: Attempt) -> Sequence[Grade]:
    task, folder = worker.tasks[spec.task.id], worker.folder.path / record.folder
    judge = Judge(spec, worker, task)
    if spec.agent.is_oracle and task.solution is None:
        raise FaultError("task", "it has no solution/ for the oracle")
    if record.seconds is not None:
        submission = load_changes(folder, task.workspace)
    else:
        if spec.route:
            judge.reference()  # No model call is spent on a broken task.
        submission = run_agent(spec, worker, task, folder, attempt)
        save_changes(folder, task.workspace, submission)
        if attempt.provider_fault:
            raise attempt.provider_fault
        worker.folder.save_ungraded(_with(record, attempt))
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
