"""Runs a command that starts pytest, and reads the plugin's report."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from trialbox.core.errors import OutOfMemoryError, RefusedError
from trialbox.core.grading import Evidence
from trialbox.core.sandbox import Command, Sandbox
from trialbox.core.tree import FOLDER, Tree, file_of

_RANK = {"not run": 0, "skipped": 1, "passed": 2, "failed": 3}
"""A test has several reports, and the highest counts."""
MAX_REPORT = 1 << 26
_COMPLAINT = re.compile(r"^(E +\w+Error|ERROR: file|\S+: error: |\S+: .*(not found|No such file)).*", re.MULTILINE)


@dataclass
class TestRun:
    exit_code: int | None = None
    cut_short: str = ""
    complaint: str = ""
    """A line of output that may say why the tests did not run. It has no part in the verdict."""
    started: bool = False
    outcomes: dict[str, str] = field(default_factory=dict)
    uncollectable: list[str] = field(default_factory=list)

    def read(self, report: bytes) -> None:
        """The code under test could have written any of this."""
        for line in report.splitlines():
            with suppress(ValueError, RecursionError):
                match json.loads(line):
                    case ["started", _]:
                        self.started = True
                    case ["uncollectable", str(name)]:
                        self.uncollectable.append(_printable(name))
                    case [str(outcome), str(name)] if outcome in _RANK:
                        name = _printable(name)
                        self.outcomes[name] = max(outcome, self.outcomes.get(name, outcome), key=_RANK.__getitem__)


def _printable(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()


@cache
def _plugin() -> Tree:
    return {"trialbox_report.py": file_of(Path(__file__).with_name("pytest_plugin.py").read_bytes()), "out": FOLDER}


def _env(sandbox: Sandbox, folder: str) -> dict[str, str]:
    path = filter(None, (folder, sandbox.env.get("PYTHONPATH")))
    return {
        "PYTHONPATH": (";" if sandbox.places.windows else ":").join(path),
        "TRIALBOX_GRADER": folder,  # The default environment finds it by this too, if the command sets PYTHONPATH.
        "PYTEST_PLUGINS": "trialbox_report",
        "TRIALBOX_REPORT": f"{folder}/out/report",
        "TRIALBOX_WORKSPACE": sandbox.places.workspace,
        "PYTHONHASHSEED": "0",  # Ids that come from a set are then the same for the reference and the submission.
    }


def run_pytest(evidence: Evidence, tree: Tree, command: str, seconds: float) -> TestRun:
    run, head = TestRun(), bytearray()

    def log(data: bytes) -> None:
        head.extend(data[: (1 << 16) - len(head)])
        evidence.log(data)

    with evidence.sandbox() as sandbox:
        try:
            places, folder = sandbox.places, f"{sandbox.places.tmp}/trialbox-grader"
            sandbox.put(folder, _plugin())
            try:
                sandbox.put(places.workspace, tree)
            except RefusedError as error:
                return TestRun(cut_short=f"the files do not fit the grader's workspace: {error}")
            process = sandbox.spawn(Command(places.shell(command), _env(sandbox, folder), stdout=log, stderr=log))
            process.close_stdin()
            try:
                run.exit_code = process.wait(seconds)
            except TimeoutError:
                run.cut_short = f"the tests did not end within {seconds:g} s"
            sandbox.kill()
            if sandbox.exceeded:
                run.cut_short = f"the tests reached the {sandbox.exceeded.replace('_', ' ')}"
            report = sandbox.get(f"{folder}/out", {}).tree.get("report")
        except OutOfMemoryError:
            return TestRun(cut_short="the tests ran out of memory")
    if report and report.size <= MAX_REPORT:
        run.read(report.read())
    if complaint := _COMPLAINT.search(head.decode(errors="replace")):
        run.complaint = complaint[0].removeprefix("E ").strip()[:200]
    return run
