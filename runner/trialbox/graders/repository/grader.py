"""The named tests must pass, and those that passed before. The untouched workspace says which there are."""

import re
from dataclasses import replace
from typing import Literal

from pydantic import StrictBool

from trialbox.core.errors import FaultError, nearest
from trialbox.core.grading import Evidence, Grade, Grader
from trialbox.core.limits import Amount
from trialbox.core.once import Once
from trialbox.core.runner_names import SCRIPT
from trialbox.core.shell import ShellCommand
from trialbox.core.task import Task
from trialbox.core.tree import Tree, overlay
from trialbox.graders.missing import flaw_in
from trialbox.graders.protect import trusted_tree
from trialbox.graders.protect.named import Named
from trialbox.graders.protect.text import text_of
from trialbox.graders.repository.additions import WithAdditions
from trialbox.graders.repository.lacking import failures_of, lacking_module
from trialbox.graders.repository.names import covers_path, is_written, matching
from trialbox.graders.tally import share, summary, unconfirmed
from trialbox.graders.tests.expected import paired
from trialbox.graders.tests.run import Run, run_tests
from trialbox.graders.tests.sources import Probes
from trialbox.graders.verdict import ignored_edits

_BEFORE: Once[Run] = Once()
_CHECK = re.compile(r"(^|[/._-])(checks?|tests?|verify)([._-][^/]*)?\.\w+$")
_SKIPS = re.compile(r"skip|xfail|todo|\bx(it|test|describe)\b|#\[ignore", re.IGNORECASE)


class RepositoryGrader(Grader):
    kind: Literal["repository"]
    command: ShellCommand
    names: tuple[str, ...] = ()
    """Ids, names, files or folders of tests. With none, all tests."""
    install_new: StrictBool = False
    time_limit: Amount = 600.0

    def grade(self, evidence: Evidence) -> Grade:
        task = evidence.task
        before = _BEFORE.get((task.ref.digest, self), lambda: self._untouched(evidence))
        tree, ignored = self._trusted(task, evidence.submission, before)
        source = WithAdditions(evidence) if self.install_new else Probes()
        is_untouched = evidence.submission is task.workspace
        run = before if is_untouched else run_tests(evidence, tree, self.command, self.time_limit, source)
        if _is_heard(before) or _is_heard(run):
            tests = self._tests(task, tree, before, run)
            problem = run.cut_short or run.doubt or self._trouble(before, run) or "no test ran" * (not tests)
            if problem and (run.doubt or share(tests) == 1):
                tests = unconfirmed(tests)
            score, reason = share(tests), problem or summary(tests, "tests")
        else:
            tests, score = {}, float(run.exit_code == 0 and not run.cut_short)
            reason = run.cut_short or f"no single test was reported, and the exit code was {run.exit_code}{run.hint}"
        return Grade(
            kind=self.kind,
            passed=score == 1,
            score=score,
            reason=reason,
            isolation="in-process",
            tests=tests or None,
            exit_code=run.exit_code,
            flags=ignored_edits(ignored),
        )

    def _trusted(self, task: Task, submission: Tree, before: Run) -> tuple[Tree, list[str]]:
        """A script that the prompt names would count as the work, and the prompt quotes the command."""
        named = {path for path in Named(task.workspace, self.command).reached if path in task.workspace}
        prompt = task.prompt
        for name in (path.rpartition("/")[2] for path in filter(SCRIPT.search, named)):
            prompt = prompt.replace(name, "") if name in self.command else prompt
        known = tuple(before.report.outcomes)
        tree, ignored = trusted_tree(replace(task, prompt=prompt), submission, self.command, known, ())
        checks = {path: task.workspace[path] for path in filter(_CHECK.search, named)}
        edited = {path: entry for path, entry in checks.items() if entry != tree.get(path)}
        return overlay(tree, edited), [*ignored, *edited]

    def _untouched(self, evidence: Evidence) -> Run:
        """Every fault is found here, where no agent has had a hand."""
        task = evidence.task
        own = overlay(task.workspace, task.hidden)
        run = run_tests(evidence, own, self.command, self.time_limit, Probes())
        if flaw := flaw_in(task, self.command, run.output):
            raise FaultError("task", f"`{self.command}` {flaw}")
        if run.cut_short:
            key = "success_criteria.test_time_min" if task.ref.format == "one-file" else "time_limit"
            fix = f"Run fewer tests, or raise {key}. If a hang is the bug, start the command with `timeout 60`"
            raise FaultError("task", f"`{self.command}` on the untouched workspace: {run.cut_short}. {fix}")
        if run.found_nothing:
            raise FaultError("task", f"`{self.command}` reports no test, and exits with {run.exit_code}{run.hint}")
        outcomes, is_partial = run.report.outcomes, run.report.troubles or not run.report.outcomes
        for entry in self.names:
            if not matching(entry, outcomes) and not (is_partial and is_written(entry, own, run.report.errors)):
                known = {part for name in outcomes for part in (name, *re.split("::| > ", name))}
                hint = nearest(entry, known) or "Name a committed test"
                raise FaultError("task", f"must_pass: {entry!r} matches no test that `{self.command}` runs. {hint}")
        have_run = outcomes and not self._trouble(run, run) and all(matching(entry, outcomes) for entry in self.names)
        needed = [name for entry in self.names for name in matching(entry, outcomes)] if self.names else outcomes
        said = (
            failures_of([name for name in needed if outcomes[name] == "failed"], run.output) if have_run else run.output
        )
        if module := lacking_module(task, said, self.install_new):
            fix = "Add it to the lock file or to `environment`. If it is the agent's work, name it in the requirements"
            raise FaultError("task", f"`{self.command}` needs the module {module}, which the environment lacks. {fix}")
        return run

    def _tests(self, task: Task, tree: Tree, before: Run, run: Run) -> dict[str, str]:
        own, known = overlay(task.workspace, task.hidden), before.report.outcomes
        added = tree.keys() - own.keys()
        now = {name: outcome for name, outcome in run.report.outcomes.items() if name.partition("::")[0] not in added}
        outcomes = now | paired(list(known), now)

        def may_skip(name: str) -> bool:
            if name in known:
                return known[name] == "skipped"
            return bool(_SKIPS.search(text_of(own.get(name.partition("::")[0])) or ""))

        counted = {name: value for name, value in outcomes.items() if value != "skipped" or not may_skip(name)}
        if not self.names:
            return counted
        tests: dict[str, str] = {}
        for entry in self.names:
            names = matching(entry, counted) or matching(entry, outcomes)
            tests |= {name: outcomes[name] for name in names} or {entry: "missing"}
        return tests | {name: outcomes[name] for name in known if known[name] == "passed"}

    def _trouble(self, before: Run, run: Run) -> str:
        """A file that did not load before either is excused, unless it is among those that must pass."""
        for trouble in run.report.troubles:
            is_named = any(covers_path(entry, word) for entry in self.names for word in trouble.split())
            if is_named or not self.names or trouble not in before.report.errors:
                return f"{trouble}{run.hint}"
        return ""


def _is_heard(run: Run) -> bool:
    """Whether a runner that has a probe took part."""
    return bool(run.report.started or run.report.outcomes or run.report.errors)
