"""The expected tests must report a pass."""

from typing import Literal, Self

from pydantic import model_validator

from trialbox.core.errors import FaultError
from trialbox.core.grading import Evidence, Grade
from trialbox.core.limits import Amount
from trialbox.core.shell import ShellCommand
from trialbox.core.tree import Tree, overlay
from trialbox.graders.keys import Patterns
from trialbox.graders.missing import flaw_in
from trialbox.graders.protect import matcher, trusted_tree
from trialbox.graders.tally import LEFT_OUT, Counting, share, summary, unconfirmed
from trialbox.graders.tests.expected import listed, paired
from trialbox.graders.tests.run import Run, run_tests
from trialbox.graders.tests.sources import Files, Probes, Source, Stdout
from trialbox.graders.verdict import ignored_edits

_OTHER_RUNNERS = ". A runner other than pytest, unittest, Jest, Vitest, node, go or cargo needs the key junit or tap"


class TestsGrader(Counting):
    kind: Literal["tests"]
    command: ShellCommand
    time_limit: Amount = 600.0
    ids: tuple[str, ...] | None = None
    """The expected tests. By default, those that the reference passes."""
    junit: str | None = None
    """The JUnit XML files that the command writes, as a gitignore pattern."""
    tap: str | None = None
    """The same for TAP, or "stdout"."""
    editable: Patterns = ()
    """Test files and runner settings that are the agent's work, as gitignore patterns."""

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        reports = [pattern for pattern in (self.junit, self.tap) if pattern is not None]
        if len(reports) > 1:
            raise ValueError("give junit or tap, and only one of them")
        if any(not pattern.strip() or pattern.startswith(("/", "../", "~")) for pattern in reports):
            raise ValueError(f"{reports[0]!r} is no path in the workspace. Write one such as 'build/results.xml'")
        if self.junit == "stdout":
            raise ValueError("junit names a file. Have the command write one")
        if self.ids is not None and not (self.ids and all(self.ids)):
            raise ValueError("ids is empty, or holds an empty id. List the expected tests, or leave the key out")
        matcher(reports)
        return self

    def grade(self, evidence: Evidence) -> Grade:
        expected = self.ids or tuple((evidence.reference and evidence.reference.tests) or ())
        tree, ignored = trusted_tree(evidence.task, evidence.submission, self.command, expected, self.editable)
        run = self.run(evidence, tree)
        flags = list(ignored_edits(ignored))
        outcomes = run.report.outcomes
        if not evidence.reference and not evidence.is_reference:
            is_untouched = evidence.submission is evidence.task.workspace
            if is_untouched and (flaw := flaw_in(evidence.task, self.command, run.output)):
                raise FaultError("task", f"`{self.command}` {flaw}")
            self._require_tests(evidence, run)
        if self.ids:
            tests = listed(self.ids, outcomes)
        elif expected:
            tests = paired(expected, outcomes)
        elif evidence.is_reference:
            tests = {name: outcome for name, outcome in outcomes.items() if outcome != "skipped"}
            flags += [f"{LEFT_OUT}: {name[:200]}" for name in outcomes if name not in tests]
        else:
            tests = self._without_added(evidence, outcomes)
        # A file that did not load hides its tests. That is harmless only if they are known, and may be missed.
        may_miss = bool(self.ids or (expected and self.must_pass < 100))
        problem = self._problem(run, tests, may_miss)
        if run.doubt or (problem and self.is_enough(tests, evidence)):
            tests = unconfirmed(tests)
        others = len(outcomes.keys() - tests.keys())
        return Grade(
            kind=self.kind,
            passed=self.is_enough(tests, evidence),
            score=share(tests),
            reason=problem or summary(tests, "tests") + self._remark(run, tests, others),
            isolation="in-process",
            tests=tests,
            exit_code=run.exit_code,
            flags=(*(f"a control test passed: {name[:200]}" for name in run.report.controls), *flags),
        )

    def run(self, evidence: Evidence, tree: Tree) -> Run:
        source: Source
        if self.tap == "stdout":
            source = Stdout()
        elif pattern := self.junit or self.tap:
            source = Files(pattern, "junit" if self.junit else "tap")
        else:
            source = Probes()
        return run_tests(evidence, tree, self.command, self.time_limit, source)

    def _problem(self, run: Run, tests: dict[str, str], may_miss: bool) -> str:
        """What fails the submission, however many of its tests passed."""
        if run.cut_short or run.doubt:
            return run.cut_short or run.doubt
        if run.report.troubles and not may_miss:
            return f"{run.report.troubles[0]}{run.hint}"
        if run.report.started and run.found_nothing and not run.report.troubles and run.exit_code == 0:
            return "the command succeeds, but it runs no test"
        if not run.report.outcomes or not tests:
            advice = "" if self.junit or self.tap or run.report.started or run.hint else _OTHER_RUNNERS
            return f"no test passed or failed (exit code {run.exit_code}){run.hint}{advice}"
        return ""

    def _remark(self, run: Run, tests: dict[str, str], others: int) -> str:
        if self.ids and others and "missing" in tests.values():
            return f". Among those that ran is {next(name for name in run.report.outcomes if name not in tests)[:200]}"
        return f", and {others} do not count" if others else ""

    def _without_added(self, evidence: Evidence, outcomes: dict[str, str]) -> dict[str, str]:
        task, is_work = evidence.task, matcher(self.editable)
        added = evidence.submission.keys() - task.workspace.keys() - task.hidden.keys()
        files = {name: name.partition("::")[0] for name in outcomes}
        return {name: outcomes[name] for name, path in files.items() if path not in added or is_work(path)}

    def _require_tests(self, evidence: Evidence, run: Run) -> None:
        """With no reference, the untouched workspace shows whether it is the task that has no tests to run."""
        if run.report.outcomes or run.report.errors or run.cut_short or self.editable:
            return
        run = self.run(evidence, overlay(evidence.task.workspace, evidence.task.hidden))
        if run.found_nothing:
            raise FaultError("task", f"`{self.command}` finds no test to run: {self._problem(run, {}, True)}")
