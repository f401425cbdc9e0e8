"""The `performance` grader: the submission's time against the reference's.

Each round has a sandbox of its own, in which the reference runs first and is then erased. So nothing that the
submission does comes before a run of the reference, and it keeps nothing from one round to the next.
"""

import math
import shlex
import time
from statistics import median
from typing import Annotated, Literal

from pydantic import Field

from trialbox.core.errors import FaultError, InputError, OutOfMemoryError, RefusedError
from trialbox.core.grading import Evidence, Grade
from trialbox.core.layout import Places
from trialbox.core.limits import Amount, Count
from trialbox.core.sandbox import Sandbox
from trialbox.core.shell import ShellCommand
from trialbox.core.task import Task
from trialbox.core.tree import Tree
from trialbox.graders.commanding import Commanding, Outcome, run_command
from trialbox.graders.keys import Margin
from trialbox.graders.running import UngradableError, sandbox_with
from trialbox.graders.text_checks import require_equal
from trialbox.graders.verdict import UnmetError, quoted, verdict

_UNSTEADY = "from one run to the next, its output"


class PerformanceGrader(Commanding):
    kind: Literal["performance"]
    setup: ShellCommand | None = None
    """Not timed."""
    max_ratio: Annotated[Amount, Field(ge=1)] = 2.0
    slack: Margin = 0.05
    """Seconds allowed on top, for the jitter of starting a process."""
    repeats: Count = 5

    def check(self, task: Task) -> None:
        if not (task.solution or (task.reference and task.reference.runs)):
            raise InputError("performance is measured against the reference, and the task has none. Add solution/.")

    def grade(self, evidence: Evidence) -> Grade:
        task, commands = evidence.task, f"{self.setup or ''}\n{self.command}"
        reference, _ = self.tree_to_run(task, task.solved, commands)
        tree, ignored = self.tree_to_run(task, evidence.submission, commands)
        race = _Race(self, evidence, reference, tree)
        try:
            passed, reason = race.run()
        except (UnmetError, UngradableError) as error:
            passed, reason = False, str(error)
        return verdict(self.kind, passed, reason, not self.gives_away(task, tree, race.output), ignored=ignored)

    def allowed(self, reference_seconds: float) -> float:
        return self.max_ratio * reference_seconds + self.slack


class _Race:
    def __init__(self, table: PerformanceGrader, evidence: Evidence, reference: Tree, submission: Tree) -> None:
        self._table, self._evidence, self._reference, self._submission = table, evidence, reference, submission
        self.output = ""

    def run(self) -> tuple[bool, str]:
        # The same files have the same speed, whatever the clock says. They run all the same, to show that they work.
        is_reference, table = self._submission == self._reference, self._table
        pars, times = list[float](), list[float]()
        while len(times) < table.repeats and 2 * times.count(math.inf) < table.repeats:
            with sandbox_with(self._evidence, self._reference) as sandbox:
                pars.append(self._time_reference(sandbox))
                _erase(self._evidence, sandbox)
                patience = table.time_limit if is_reference else min(table.time_limit, 3 * table.allowed(pars[-1]) + 1)
                times.append(self._time_submission(sandbox, patience))
            self._evidence.log(f"\nround {len(times)}: reference {pars[-1]:.3f} s, this {times[-1]:.3f} s\n".encode())
        par, took = median(pars), median(times)
        against = f"the reference took {par:.3f} s, so {table.allowed(par):.3f} s are allowed"
        if took == math.inf:
            return False, f"too slow: stopped in {times.count(took)} of {len(times)} rounds; {against}"
        if is_reference:
            return True, f"it is the reference, which took {par:.3f} s (median of {len(pars)})"
        passed = took <= table.allowed(par)
        return passed, f"{'' if passed else 'too slow: '}it took {took:.3f} s (median of {len(times)}); {against}"

    def _time(self, sandbox: Sandbox, limit: float) -> tuple[float, Outcome]:
        table = self._table
        if table.setup:
            run_command(self._evidence, sandbox, table.setup, table.time_limit).require_exit(0)
        started = time.perf_counter()
        outcome = run_command(self._evidence, sandbox, table.command, limit, table.stdin)
        return time.perf_counter() - started, outcome

    def _time_reference(self, sandbox: Sandbox) -> float:
        try:
            seconds, outcome = self._time(sandbox, self._table.time_limit)
            outcome.require_exit(0)
            if not (output := outcome.text()).strip():
                raise UnmetError(f"{quoted(outcome.command)} prints nothing to show that the work was done")
            require_equal(_UNSTEADY, output, self.output or output)
        except (UnmetError, OutOfMemoryError) as error:
            raise FaultError("task", f"performance: the reference solution cannot be timed: {error}") from None
        self.output = output
        return seconds

    def _time_submission(self, sandbox: Sandbox, patience: float) -> float:
        """Infinite if it was stopped. One such round may be the machine's doing, so the median decides."""
        try:
            sandbox.put(sandbox.places.workspace, self._submission)
            seconds, outcome = self._time(sandbox, patience)
        except RefusedError as error:
            raise UnmetError(f"it cannot be run in the grader's workspace: {error}") from None
        if outcome.ended.exit_code is None and not sandbox.exceeded:
            return math.inf
        outcome.require_exit(0)
        name = _UNSTEADY if self._submission == self._reference else "against the reference's, the output"
        require_equal(name, outcome.text(), self.output)
        return seconds


def _erase(evidence: Evidence, sandbox: Sandbox) -> None:
    """The submission must find neither the reference's code nor its results."""
    places = sandbox.places
    folders = [places.workspace, places.tmp, places.home, *["/dev/shm"] * (places == Places())]
    if places.windows:
        command = " & ".join(f'(cd /d "{folder}" && rd /s /q . 2>nul)' for folder in folders)
    else:
        contents = " ".join(f"{shlex.quote(folder)}/*" for folder in folders)
        command = f"shopt -s dotglob; chmod -R u+rwX {shlex.join(folders)} 2>/dev/null; rm -rf {contents}"
    run_command(evidence, sandbox, command, 120)
    if left := [folder for folder in folders if sandbox.get(folder, {}).tree]:
        raise FaultError("grader", f"performance: the reference's files could not be erased from {left[0]}")
