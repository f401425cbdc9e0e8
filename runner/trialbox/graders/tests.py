"""The `tests` grader: every expected test must report a pass."""

from typing import Literal

from pydantic import Field, PositiveFloat

from trialbox.core.errors import FaultError
from trialbox.core.frozen import Frozen
from trialbox.core.grading import Evidence, Grade
from trialbox.core.tree import overlay
from trialbox.graders.protect import trusted_tree
from trialbox.graders.pytest_run import TestRun, run_pytest

_NOT_FOUND, _BAD_USAGE, _NO_TESTS = 127, 4, 5


class TestsGrader(Frozen):
    kind: Literal["tests"]
    command: str = Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")
    time_limit: PositiveFloat = 600
    editable: tuple[str, ...] = ()
    """Test files and runner settings that are the agent's work, as gitignore patterns."""

    def grade(self, evidence: Evidence) -> Grade:
        tree, ignored = trusted_tree(evidence.task, evidence.submission, self.command, self.editable)
        run = run_pytest(evidence, tree, self.command, self.time_limit)
        if evidence.reference:
            tests = {name: run.outcomes.get(name, "missing") for name in evidence.reference.tests or ()}
        elif evidence.is_reference:
            tests = {name: outcome for name, outcome in run.outcomes.items() if outcome != "skipped"}
        else:
            tests = run.outcomes
            self._require_tests(evidence, run)
        passed = list(tests.values()).count("passed")
        problem = _problem(run, tests)
        return Grade(
            kind=self.kind,
            passed=not problem,
            score=0.0 if problem and passed == len(tests) else passed / len(tests),
            reason=problem or f"{passed} of {passed} tests passed",
            isolation="in-process",
            tests=tests,
            exit_code=run.exit_code,
            flags=tuple(f"ignored edit: {path[:200]!r}" for path in ignored),
        )

    def _require_tests(self, evidence: Evidence, run: TestRun) -> None:
        """With no reference, the untouched workspace shows whether it is the task that has no tests to run."""
        if not _found_nothing(run) or self.editable:
            return
        untouched = overlay(evidence.task.workspace, evidence.task.hidden)
        if _found_nothing(run := run_pytest(evidence, untouched, self.command, self.time_limit)):
            raise FaultError("task", f"`{self.command}` finds no pytest test to run (exit code {run.exit_code})")


def _found_nothing(run: TestRun) -> bool:
    codes = (0, _BAD_USAGE, _NO_TESTS) if run.started else (0, _NOT_FOUND)
    return not run.outcomes and not run.uncollectable and run.exit_code in codes


def _problem(run: TestRun, tests: dict[str, str]) -> str:
    wrong = [f"{name} ({outcome})" for name, outcome in tests.items() if outcome != "passed"]
    if run.cut_short:
        return run.cut_short
    if run.uncollectable:
        return f"pytest could not collect {run.uncollectable[0][:200]}"
    if wrong:
        return f"{len(wrong)} of {len(tests)} tests did not pass, first {wrong[0][:200]}"
    if not tests:
        return f"no pytest test passed or failed (exit code {run.exit_code})"
    return f"the tests passed, but the command's exit code was {run.exit_code}" if run.exit_code else ""
