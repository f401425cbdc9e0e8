"""Runs a task's graders on one submission."""

from collections.abc import Callable, Container, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from trialbox.core.errors import FaultError, is_disk_full
from trialbox.core.grading import Conduct, Evidence, Grade, Grader, JudgeModel
from trialbox.core.limits import MB
from trialbox.core.portable import portable, portable_traceback
from trialbox.core.results import TrialResult
from trialbox.core.sandbox import SandboxSpec
from trialbox.core.task import Task
from trialbox.core.tree import Entry, Tree
from trialbox.core.usage import Usage
from trialbox.engine.bench import Bench, Terms, graders_of
from trialbox.engine.network import open_sandbox
from trialbox.engine.scoring import passes
from trialbox.store.exhibits import ExhibitFolder
from trialbox.store.logs import CappedLog
from trialbox.store.transcript import load_transcript


@dataclass(frozen=True)
class Submission:
    tree: Tree
    conduct: Callable[[], Conduct] = Conduct
    folder: Path | None = None
    """Its trial's."""


def submission_of(tree: Tree, folder: Path, result: TrialResult) -> Submission:
    conduct = conduct_in(folder, result.usage, result.seconds or 0.0)
    was_stopped = result.stop in ("time_limit", "step_limit", "token_limit", "cost_limit", "budget_limit")
    ending: dict[str, Any] = {"exit_code": result.exit_code, "was_stopped": was_stopped, "protocol": result.protocol}
    return Submission(tree, lambda: replace(conduct(), **ending), folder)


def conduct_in(folder: Path, usage: Usage, seconds: float) -> Callable[[], Conduct]:
    @cache
    def read() -> Conduct:
        transcript = load_transcript(folder)
        return Conduct(transcript["extra"]["answer"], transcript, usage, seconds)

    return read


class Grading:
    def __init__(self, bench: Bench, terms: Terms, baked: Entry | None = None) -> None:
        self._bench, self._terms, self._baked = bench, terms, baked
        self.judge_usage = Usage()
        # Twice the room, so that an agent which filled the workspace still leaves space for the hidden files.
        limits = terms.limits.model_copy(update={"workspace_mb": 2 * terms.limits.workspace_mb})
        self._room = SandboxSpec(terms.root, limits, role="grader")

    def _spend(self, usage: Usage) -> None:
        self.judge_usage += usage

    def _ask(self, model: JudgeModel, request: dict[str, Any]) -> str:
        assert self._bench.judges
        return self._bench.judges.ask(model, request, self._spend)

    def run(
        self,
        task: Task,
        submission: Submission,
        logs: Path,
        reference: Sequence[Grade] | None,
        is_reference: bool = False,
        only: Container[int] | None = None,
    ) -> tuple[Grade, ...]:
        logs.mkdir(parents=True, exist_ok=True)
        sandbox = partial(
            open_sandbox, self._bench.backend, self._room, self._terms.network.grader, logs / "grader-network.jsonl"
        )
        grades, limit = [], int(self._terms.limits.log_mb * MB)
        base = submission.folder if submission.folder and logs.is_relative_to(submission.folder) else logs
        judges = self._bench.judges
        driver = partial(judges.ask_driver, spend=self._spend) if judges and judges.driver else None
        faults: dict[int, FaultError] = {}
        for index, grader in enumerate(graders_of(task)):
            if only is not None and index not in only:
                continue
            with CappedLog(logs / f"grader-{index + 1}.log", limit) as log:
                par = reference[index] if reference else None
                files = ExhibitFolder(logs / f"grader-{index + 1}", base, limit)
                evidence = Evidence(
                    task,
                    submission.tree,
                    sandbox,
                    log.write,
                    submission.conduct,
                    par,
                    is_reference,
                    self._ask,
                    files,
                    self._baked,
                    driver,
                )
                try:
                    grade = grade_with(grader, evidence)
                except FaultError as fault:
                    if fault.owner != "grader" or is_reference or submission.tree is task.workspace:
                        raise
                    faults[index], reason = fault, f"not graded: {portable(str(fault))}"
                    grade = Grade(
                        kind=grader.kind, passed=False, score=0, reason=reason, isolation="separated", flags=(reason,)
                    )
                grades.append(grade.model_copy(update={"weight": grader.weight, "required": grader.required}))
        # One grader's fault must not take a trial out of the rate that another has failed.
        if faults and passes([grade for index, grade in enumerate(grades) if index not in faults]):
            raise next(iter(faults.values()))
        return tuple(grades)


def grade_with(grader: Grader, evidence: Evidence) -> Grade:
    """What breaks a grader that works on the reference is the submission's doing, and must earn it no way out."""
    try:
        return grader.grade(evidence)
    except Exception as error:
        if isinstance(error, FaultError) or is_disk_full(error):
            raise
        if (
            not evidence.reference
            or evidence.submission is evidence.task.workspace
            or isinstance(error, OSError | CancelledError)
        ):
            raise FaultError("grader", f"{grader.kind}: {error!r}") from error
        evidence.log(portable_traceback().encode())
        said = portable(repr(error)[:5000]).encode("ascii", "backslashreplace").decode()
        reason = f"the grader could not handle the submission: {said[:200]}"
        tests = evidence.reference.tests and dict.fromkeys(evidence.reference.tests, "not run")
        return evidence.reference.model_copy(
            update={
                "passed": False,
                "score": 0.0,
                "reason": reason,
                "tests": tests,
                "exit_code": None,
                "web": None,
                "checks": evidence.reference.checks
                and tuple(
                    check.model_copy(update={"outcome": "failed", "reason": reason, "measured": None})
                    for check in evidence.reference.checks
                ),
                "flags": (reason,),
            }
        )
