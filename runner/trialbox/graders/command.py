"""The `command` grader: a command's exit status and output."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from trialbox.core.errors import FaultError
from trialbox.core.grading import Evidence, Grade
from trialbox.core.task import Task
from trialbox.core.tree import Tree
from trialbox.graders.commanding import Commanding, Outcome, run_command
from trialbox.graders.keys import Whole, given, require_any
from trialbox.graders.missing import missing_tools
from trialbox.graders.running import UngradableError, sandbox_with
from trialbox.graders.text_checks import TEXT_KEYS, TextChecks
from trialbox.graders.verdict import UnmetError, quoted, verdict


class CommandGrader(Commanding, TextChecks):
    kind: Literal["command"]
    exit_code: Annotated[Whole, Field(le=255)] = 0
    stream: Literal["stdout", "stderr"] = "stdout"

    @model_validator(mode="after")
    def _stream_is_read(self) -> "CommandGrader":
        if self.stream != "stdout":
            require_any(self, *TEXT_KEYS)
        return self

    def grade(self, evidence: Evidence) -> Grade:
        task, keys, exit_code = evidence.task, given(self, *TEXT_KEYS), None
        tree, ignored = self.tree_to_run(task, evidence.submission, self.command)
        try:
            outcome = self._run(evidence, tree)
            exit_code = outcome.ended.exit_code
            self._require_tools(evidence, outcome)
            outcome.require_exit(self.exit_code)
            passed, reason = True, f"{quoted(self.command)} exited with {exit_code}"
            if keys:
                self.verify_text(task, self.stream, outcome.text(self.stream))
                reason += f", and its {self.stream} meets {', '.join(keys)}"
        except (UnmetError, UngradableError) as error:
            passed, reason = False, str(error)
        return verdict(self.kind, passed, reason, self._is_separated(task, tree), exit_code, ignored)

    def _run(self, evidence: Evidence, tree: Tree) -> Outcome:
        with sandbox_with(evidence, tree) as sandbox:
            return run_command(evidence, sandbox, self.command, self.time_limit, self.stdin)

    def _is_separated(self, task: Task, tree: Tree) -> bool:
        """An exit status, or a word in the output, may come from a check that ran beside the submission."""
        expected = self.expected_text(task)
        has_hidden = any(path in tree for path, entry in task.hidden.items() if entry.kind != "dir")
        return bool(expected and not has_hidden and not self.gives_away(task, tree, expected))

    def _require_tools(self, evidence: Evidence, outcome: Outcome) -> None:
        """A submission can print any complaint, so only the reference or the untouched workspace is believed."""
        task = evidence.task
        missing = set() if evidence.reference else self._missing_tools(task, outcome)
        if missing and not evidence.is_reference:
            try:
                untouched, _ = self.tree_to_run(task, task.workspace, self.command)
                missing &= self._missing_tools(task, self._run(evidence, untouched))
            except UngradableError:
                return
        if missing:
            raise FaultError("task", f"{quoted(self.command)} needs {min(missing)}, which the environment lacks")

    def _missing_tools(self, task: Task, outcome: Outcome) -> set[str]:
        return missing_tools(task, self.command, f"{outcome.stderr.text}\n{outcome.stdout.text}")
