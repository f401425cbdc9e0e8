"""Every FAIL_TO_PASS test must pass and no PASS_TO_PASS test may fail, as the log reports them."""

import secrets
from dataclasses import replace
from typing import Literal

from pydantic import Field

from trialbox.core.errors import InputError, suggest
from trialbox.core.grading import Evidence, Grade, Grader
from trialbox.core.limits import MB, Amount
from trialbox.core.shell import ShellCommand
from trialbox.core.task import Task
from trialbox.core.tree import Tree
from trialbox.graders.keys import Patterns, Text
from trialbox.graders.protect import trusted_tree
from trialbox.graders.running import Head, UngradableError, run_to_end, sandbox_with
from trialbox.graders.swebench.parsing import parsers, read_log
from trialbox.graders.swebench.patching import patched_tests, with_control
from trialbox.graders.tally import share, summary, unconfirmed
from trialbox.graders.verdict import ignored_edits

MAX_LOG = 64 * MB
_NO_CONTROL = "the control test, which must fail, was not reported as failing"
_UNEXPLAINED = "no test failed, but the command did"


class SweBenchGrader(Grader):
    kind: Literal["swebench"]
    command: ShellCommand
    parser: str
    fail_to_pass: tuple[Text, ...] = Field(min_length=1)
    pass_to_pass: tuple[Text, ...] = ()
    time_limit: Amount = 1800.0
    editable: Patterns = ()

    def check(self, task: Task) -> None:
        if self.parser not in parsers():
            raise InputError(f"unknown parser {self.parser!r}. {suggest(self.parser, parsers())}")

    def grade(self, evidence: Evidence) -> Grade:
        control = f"test_{secrets.token_hex(6)}"
        tree, ignored, has_control = self._tree(evidence, control)
        tests = dict.fromkeys((*self.fail_to_pass, *self.pass_to_pass), "missing")
        exit_code, doubts, output = None, [], Head(MAX_LOG, evidence.log)
        try:
            exit_code = self._run(evidence, tree, output)
            found, failures, excused = read_log(self.parser, output.text, self.fail_to_pass, self.pass_to_pass)
        except UngradableError as error:
            reason = str(error)
        else:
            tests |= found
            reason = summary(tests, "tests") + _hint(tests, output)
            if share(tests):
                doubts += [_NO_CONTROL] * (has_control and not any(control in name for name in failures))
                doubts += [_UNEXPLAINED] * bool(exit_code and not failures)
                doubts += [f"{name[:200]} is reported as an expected failure" for name in excused]
                doubts += [
                    f"{name[:200]} both passed and failed" for name in sorted(failures) if tests.get(name) == "passed"
                ]
        # What the reference's own log shows is a habit of the project, such as two tests of one name.
        habits = evidence.reference.flags if evidence.reference else doubts
        if forged := [doubt for doubt in doubts if doubt not in habits]:
            tests = unconfirmed(tests)
            reason = forged[0]
        if evidence.submission is evidence.task.workspace:
            # The record says that these passed before, so making their file load again earns no part of the score.
            tests |= {name: "unconfirmed" for name in self.pass_to_pass if tests[name] == "missing"}
        return Grade(
            kind=self.kind,
            passed=share(tests) == 1,
            score=share(tests),
            reason=reason,
            isolation="in-process",
            tests=tests,
            exit_code=exit_code,
            flags=(*(forged if evidence.reference else doubts), *ignored_edits(ignored)),
        )

    def _tree(self, evidence: Evidence, control: str) -> tuple[Tree, list[str], bool]:
        hidden, removed = patched_tests(evidence)
        ids, controlled = (*self.fail_to_pass, *self.pass_to_pass), hidden
        if "[100%]" not in ids:  # A few records list pytest's progress mark as a test, and one more test would move it.
            controlled = with_control(hidden, control, ids, is_unittest="django" in self.parser)
        task = replace(evidence.task, hidden=controlled)
        tree, ignored = trusted_tree(task, evidence.submission, self.command, ids, self.editable)
        kept = {path: entry for path, entry in tree.items() if path not in removed or entry.kind == "dir"}
        return kept, ignored, controlled is not hidden

    def _run(self, evidence: Evidence, tree: Tree, output: Head) -> int | None:
        with sandbox_with(evidence, tree) as sandbox:
            # One pipe keeps the two streams in order, which the parsers rely on.
            argv = ("bash", "-c", f"exec 2>&1\n{self.command}")
            ended = run_to_end(sandbox, argv, self.time_limit, output, output, {"PYTHONHASHSEED": "0"})
        if ended.cut_short or output.dropped:
            raise UngradableError(f"the tests {ended.cut_short or f'printed more than {MAX_LOG // MB} MB'}")
        return ended.exit_code


def _hint(tests: dict[str, str], output: Head) -> str:
    last = output.text.strip().rpartition("\n")[2].strip()
    return f". The output ends: {last[:200]}" if last and set(tests.values()) == {"missing"} else ""
