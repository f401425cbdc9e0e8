"""One trial, from its spec to its saved result."""

from collections.abc import Callable, Iterable
from pathlib import Path
from threading import Event

from tenacity import Retrying, retry_if_result, stop_after_attempt, wait_exponential

from trialbox.core.errors import FaultError, is_disk_full, whole
from trialbox.core.portable import portable, portable_traceback
from trialbox.core.results import Fault, TrialResult, Verdict
from trialbox.engine.acting import run_agent
from trialbox.engine.assessing import write_assessment
from trialbox.engine.attempt import Attempt
from trialbox.engine.examiner import Examiner
from trialbox.engine.grading import submission_of
from trialbox.engine.scoring import MAX_FLAGS
from trialbox.engine.seating import require_room
from trialbox.engine.worker import TrialSpec, Worker
from trialbox.graders.dossier import work_of
from trialbox.store.changes import load_changes, save_changes
from trialbox.store.checkpoints import Checkpoints
from trialbox.store.diff import save_diff
from trialbox.store.durable import write_text


def run_trial(spec: TrialSpec, worker: Worker) -> TrialResult:
    """Only a fault that may pass is followed by another try. An agent whose work was saved never runs again."""

    def sleep(seconds: float) -> None:
        if worker.bench.stopping.wait(seconds):
            raise FaultError("runner", "the run was stopped")

    retrying = Retrying(
        retry=retry_if_result(lambda outcome: outcome[1]),
        stop=stop_after_attempt(1 + spec.retries),
        wait=wait_exponential(exp_base=4, max=120),
        sleep=sleep,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    return retrying(_try, spec, worker)[0]


def outcome_of(work: Callable[[], Verdict], stopping: Event, logs: Path) -> tuple[Verdict, bool]:
    """The verdict or the fault, and whether that may pass."""
    try:
        return work(), False
    except Exception as error:
        if stopping.is_set() or is_disk_full(error):
            raise
        fault = error if isinstance(error, FaultError) else FaultError("runner", repr(error))
        if fault.owner in ("runner", "grader"):
            logs.mkdir(exist_ok=True)
            write_text(logs / "error.log", portable_traceback())
        return Verdict(fault=Fault(owner=fault.owner, message=portable(str(fault)))), fault.may_pass


def with_verdict(record: TrialResult, verdict: Verdict, examiner: Examiner) -> TrialResult:
    """The record's own flags are the agent's, and it gains those of the grading."""
    flags = [*(flag for grade in verdict.grades for flag in grade.flags), *examiner.remarks()]
    usage = record.judge_usage + examiner.grading.judge_usage
    graded = {
        "flags": _capped((*record.agent_flags, *flags)),
        "judge_usage": usage,
        "task_digest": examiner.digest,
    }
    return record.model_copy(update=dict(verdict) | graded)


def _capped(flags: Iterable[str]) -> tuple[str, ...]:
    kept = list(dict.fromkeys(map(whole, flags)))
    return (*kept[:MAX_FLAGS], *[f"and {len(kept) - MAX_FLAGS} more"] * (len(kept) > MAX_FLAGS))


def _try(spec: TrialSpec, worker: Worker) -> tuple[TrialResult, bool]:
    """The saved result, and whether its fault may pass."""
    record = worker.folder.next_attempt(spec.slot).model_copy(
        update={"scripted": bool(spec.route and spec.route.scripted), "protocol": spec.agent.manifest.protocol}
    )
    attempt = Attempt.of(record)
    examiner = Examiner(worker.bench, spec.terms, worker.tasks[spec.task.id])
    verdict, may_pass = outcome_of(
        lambda: _play(spec, worker, examiner, record, attempt),
        worker.bench.stopping,
        worker.folder.path / record.folder,
    )
    result = with_verdict(_with(record, attempt), verdict, examiner)
    if result.fault and worker.folder.has_work(result):
        worker.folder.save_ungraded(result)
    write_assessment(worker.folder, result, examiner.task)
    worker.folder.save(result)
    return result, may_pass


def _with(record: TrialResult, attempt: Attempt) -> TrialResult:
    known = {name: value for name, value in vars(attempt).items() if name in TrialResult.model_fields}
    return record.model_copy(update=known | {"flags": (), "agent_flags": _capped(attempt.flags)})


def _play(spec: TrialSpec, worker: Worker, examiner: Examiner, record: TrialResult, attempt: Attempt) -> Verdict:
    task, folder = examiner.posed, worker.folder.path / record.folder
    require_room(task, spec.terms.limits)
    if spec.agent.is_oracle and not task.has_reference:
        raise FaultError("task", "it has no solution/ for the oracle, and no [reference]")
    if spec.validate_first:  # No model call is spent on a broken task.
        examiner.validate()
    if record.seconds is not None:
        tree = load_changes(folder, task.workspace)
    else:
        tree = run_agent(spec, worker, task if spec.agent.is_oracle else examiner.task, folder, attempt)
        save_changes(folder, task.workspace, tree)
        save_diff(folder, task.workspace, tree, work_of(task, tree))
        if attempt.provider_fault:
            raise attempt.provider_fault
        worker.folder.save_ungraded(_with(record, attempt))
        if attempt.stop != "budget_limit":
            Checkpoints(folder, task.workspace).discard()
    submission = submission_of(tree, folder, _with(record, attempt))
    return (examiner.grade_oracle if spec.agent.is_oracle else examiner.grade)(submission, folder)
