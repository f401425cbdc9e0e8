"""Runs a task's test command once, in a fresh sandbox."""

import re
from dataclasses import dataclass, field

from trialbox.core.grading import Evidence
from trialbox.core.tree import FOLDER, Tree
from trialbox.graders.running import Head, UngradableError, run_to_end, sandbox_with
from trialbox.graders.tests.report import Report
from trialbox.graders.tests.sources import MAX_REPORT, Source

_NO_TESTS = r"No tests? (files )?found|Could not find '|.*(Missing script|Could not read package\.json|No rule to make)"
_COMPLAINT = re.compile(
    rf"^ *({_NO_TESTS}|\w*Error( \[\w+\])?:|E +\w+Error|Cannot find |ERROR: file|error(\[\w+\])?: |\S+: error: "
    r"|\S+\.go:\d+:\d+: |\S+: .*(not found|No such file)).*",
    re.MULTILINE,
)
_NOT_FOUND, _BAD_USAGE, _NONE_COLLECTED = 127, 4, 5


@dataclass(frozen=True)
class Run:
    exit_code: int | None = None
    cut_short: str = ""
    complaint: str = ""
    """A line of output that may say why the tests did not run. It has no part in a submission's verdict."""
    report: Report = field(default_factory=Report)
    output: str = ""

    @property
    def hint(self) -> str:
        return f": {self.complaint}" if self.complaint else ""

    @property
    def doubt(self) -> str:
        """Why the passes in the report cannot be believed."""
        outcomes = set(self.report.outcomes.values())
        if self.report.controls:
            return f"a control test that must fail passed: {self.report.controls[0][:200]}"
        is_explained = self.cut_short or self.report.troubles or outcomes & {"failed", "not run"}
        if self.exit_code and "passed" in outcomes and not is_explained:
            return f"no test failed, but the command's exit code was {self.exit_code}{self.hint}"
        return ""

    @property
    def found_nothing(self) -> bool:
        """Whether there was no test to run, as against tests that do not build. For the task's own files only."""
        if self.report.outcomes or self.report.errors or self.cut_short:
            return False
        codes = (0, _BAD_USAGE, _NONE_COLLECTED) if self.report.started else (0, _NOT_FOUND)
        return self.exit_code in codes or bool(re.match(_NO_TESTS, self.complaint))


def run_tests(evidence: Evidence, tree: Tree, command: str, seconds: float, source: Source) -> Run:
    output = Head(1 << 16, evidence.log)
    stdout = Head(MAX_REPORT if source.reads_stdout else 0, output)
    tree = source.prepare(tree)
    if any(path.rpartition("/")[2].startswith("vite") for path in tree):
        tree = {"node_modules": FOLDER, **tree}  # Vite writes into the nearest, and the environment's is read-only.
    try:
        with sandbox_with(evidence, tree) as sandbox:
            # Ids that come from a set are then the same for the reference and the submission.
            env = {"PYTHONHASHSEED": "0", **source.install(sandbox, tree)}
            ended = run_to_end(sandbox, sandbox.places.shell(command), seconds, stdout, output, env)
            report = Report(source.collect(sandbox, tree, stdout))
    except UngradableError as error:
        return Run(cut_short=str(error))
    complaint = _COMPLAINT.search(said := "\n".join(line[:400] for line in output.text.splitlines()))
    return Run(
        ended.exit_code,
        ended.cut_short and f"the tests {ended.cut_short}",
        complaint[0].strip().removeprefix("E ").strip()[:200] if complaint else "",
        report,
        said,
    )
