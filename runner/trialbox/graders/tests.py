"""The `tests` grader: every expected test must report a pass."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import Field, field_validator

from trialbox.core.errors import FaultError
from trialbox.core.grading import Evidence, Grade, Grader
from trialbox.core.limits import Amount
from trialbox.core.tree import overlay
from trialbox.graders.protect import matcher, trusted_tree
from trialbox.graders.pytest_run import TestRun, run_pytest

_NOT_FOUND, _BAD_USAGE, _NO_TESTS = 127, 4, 5


class TestsGrader(Grader):
    kind: Literal["tests"]
    command: str = Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")
    time_limit: Amount = 600.0
    editable: tuple[str, ...] = ()
    """Test files and runner settings that are the agent's work, as gitignore patterns."""

    @field_validator("editable")
    @classmethod
    def _patterns(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        matcher(patterns)
        return patterns

    def grade(self, evidence: Evidence) -> Grade:
        expected = list(evidence.reference.tests or ()) if evidence.reference else []
        tree, ignored = trusted_tree(evidence.task, evidence.submission, self.command, expected, self.editable)
        run = run_pytest(evidence, tree, self.command, self.time_limit)
        if evidence.reference:
            tests = _match(expected, run.outcomes)
        elif evidence.is_reference:
            tests = {name: outcome for name, outcome in run.outcomes.items() if outcome != "skipped"}
        else:
            tests = run.outcomes
            self._require_tests(evidence, run)
        passed = list(tests.values()).count("passed")
        problem, others = _problem(run, tests), len(run.outcomes) - len(tests)
        return Grade(
            kind=self.kind,
            passed=not problem,
            score=0.0 if problem and passed == len(tests) else passed / len(tests),
            reason=problem or f"{passed} of {passed} tests passed" + (f", and {others} do not count" if others else ""),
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
            raise FaultError("task", f"`{self.command}` finds no pytest test to run: {_problem(run, {})}")


def _match(expected: Sequence[str], outcomes: Mapping[str, str]) -> dict[str, str]:
    """Parameters that are random, or hold an address, give other ids each time. Those are paired in their order."""
    wanted, renamed = set(expected), defaultdict[str, deque[str]](deque)
    for name, outcome in outcomes.items():
        if name not in wanted and "[" in name:
            renamed[name.partition("[")[0]].append(outcome)
    tests = {}
    for name in expected:
        others = renamed[name.partition("[")[0]]
        tests[name] = outcomes.get(name) or (others.popleft() if others else "missing")
    return tests


def _found_nothing(run: TestRun) -> bool:
    codes = (0, _BAD_USAGE, _NO_TESTS) if run.started else (0, _NOT_FOUND)
    return not run.outcomes and not run.uncollectable and run.exit_code in codes


def _problem(run: TestRun, tests: dict[str, str]) -> str:
    wrong = [f"{name} ({outcome})" for name, outcome in tests.items() if outcome != "passed"]
    hint = f": {run.complaint}" if run.complaint else ""
    if run.cut_short:
        return run.cut_short
    if run.uncollectable:
        return f"pytest could not collect {run.uncollectable[0][:200]}{hint}"
    if wrong:
        return f"{len(wrong)} of {len(tests)} tests did not pass, first {wrong[0][:200]}"
    if not tests:
        return f"no pytest test passed or failed (exit code {run.exit_code}){hint}"
    return f"the tests passed, but the command's exit code was {run.exit_code}" if run.exit_code else ""
