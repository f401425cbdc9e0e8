"""Grades a submission against what the task's reference and its untouched workspace get."""

import shutil
from pathlib import Path

from trialbox.core.errors import FaultError
from trialbox.core.grading import Grade
from trialbox.core.results import Verdict
from trialbox.engine.checking import Checker, unmet
from trialbox.engine.grading import Submission
from trialbox.engine.scoring import verdict_of
from trialbox.engine.solving import solve

_NOT_FOUND = 127


class Examiner(Checker):
    """For one trial."""

    def grade_oracle(self, submission: Submission, logs: Path) -> Verdict:
        with self._alone() as findings:
            reference = self.reference(submission)
        if reference and not findings.reference:
            shutil.copytree(self._logs("reference-1"), logs, dirs_exist_ok=True)
            return verdict_of(reference, None)
        grades = self.grading.run(self.task, submission, logs, reference, is_reference=True)
        if failed := unmet(grades):
            with self._alone():
                raise FaultError("task", f"the reference solution passes only sometimes: {failed.reason}")
        return verdict_of(grades, None)

    def grade(self, submission: Submission, logs: Path) -> Verdict:
        reference = self.reference()
        grades = self.grading.run(self.task, submission, logs, reference)
        if self._terms.network.grader and any(grade.lacked for grade in grades):
            self._require_downloads(logs / "control")
            grades = self.grading.run(self.task, submission, logs, reference)
        if stuck := {index for index, grade in enumerate(grades) if reference and _could_not_run(grade)}:
            self._confirm(stuck)
        return verdict_of(grades, self.untouched())

    def _require_downloads(self, logs: Path) -> None:
        """A submission can print any complaint. Whether the network is down, only the task's own files can show."""
        solved, reference = self._known.solved, self._known.findings.reference
        control = Submission(self._task.workspace if solved is None else solved)
        try:
            grades = self.grading.run(self.task, control, logs, reference, is_reference=bool(reference))
        except FaultError as fault:
            raise FaultError(fault.owner, str(fault), may_pass=True) from None
        for now, before in zip(grades, reference or self.untouched(), strict=True):
            if now.passed < before.passed or (before.rewards and not now.rewards):
                raise FaultError("task", f"its verifier has stopped working: {now.reason}", may_pass=True)

    def _confirm(self, graders: set[int]) -> None:
        """What was learnt on another day may no longer hold on this machine."""
        with self._alone() as findings:
            if doubted := graders - self._known.confirmed:
                solved = solve(self._task, self._bench, self._terms, logs := self._logs("reference-again"))
                grades = self.grading.run(self.task, solved, logs, findings.reference, is_reference=True, only=doubted)
                if stuck := next(filter(_could_not_run, grades), None):
                    raise FaultError("task", f"the reference solution no longer runs here: {stuck.reason}")
                self._known.confirmed |= doubted


def _could_not_run(grade: Grade) -> bool:
    return not grade.passed and (grade.exit_code == _NOT_FOUND or set((grade.tests or {}).values()) == {"missing"})
