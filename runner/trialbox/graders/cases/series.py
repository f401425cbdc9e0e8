"""Tries the cases one after another, in as few sandboxes as keep them apart."""

import random
import re
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from trialbox.core.errors import FaultError, RefusedError
from trialbox.core.frozen import digest_of
from trialbox.core.grading import Evidence
from trialbox.core.sandbox import Sandbox
from trialbox.core.tree import Tree, tree_digest
from trialbox.graders.cases.case import Call, Launch
from trialbox.graders.cases.compare import Comparison
from trialbox.graders.cases.trying import Trier
from trialbox.graders.protect import without_caches
from trialbox.graders.running import UngradableError, run_to_end, sandbox_with


@dataclass(frozen=True)
class Plan:
    command: str | None
    build: str | None
    seconds_each: float
    seconds: float


class Series:
    def __init__(self, evidence: Evidence, plan: Plan, comparison: Comparison) -> None:
        self.problems: dict[str, str] = {}
        """What was wrong in each case that was tried. Nothing, if it passed."""
        self._evidence, self._plan, self._comparison = evidence, plan, comparison
        self._tree = without_caches(evidence.task, evidence.submission)
        self._deadline = time.monotonic() + plan.seconds
        self._pending = deque[tuple[str, Call | Launch]]()

    def run(self, cases: Mapping[str, Call | Launch]) -> str:
        """Says why the rest were not tried, if any are left."""
        # No solution can work out this order, since the task's digest covers the answers. Yet a regrade repeats it.
        order = random.Random(digest_of(self._evidence.task.ref.digest, tree_digest(self._tree)))
        self._pending.extend(order.sample(list(cases.items()), len(cases)))
        while left := len(self._pending):
            if not self._seconds_left:
                return f"the cases did not end within {self._plan.seconds:g} s"
            try:
                with sandbox_with(self._evidence, self._tree) as sandbox:
                    self._use(sandbox, self._prepare(sandbox))
            except UngradableError as error:
                if len(self._pending) == left:
                    return str(error)
        return ""

    @property
    def _seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0)

    def _prepare(self, sandbox: Sandbox) -> Tree:
        """The workspace that each case is to find."""
        log, places, build = self._evidence.log, sandbox.places, self._plan.build
        program = re.match(r"\s*([\w.+-]+)(\s|$)", build or self._plan.command or "")
        if program and not self._evidence.reference and not places.windows:
            look = (*places.shell('command -v "$0" >/dev/null'), program[1])
            if run_to_end(sandbox, look, self._seconds_left, log, log).exit_code == 1:
                raise FaultError("task", f"the task's environment has no program {program[1]}")
        if not build:
            return self._tree
        ended = run_to_end(sandbox, places.shell(build), self._seconds_left, log, log)
        if ended.cut_short or ended.exit_code:
            raise UngradableError(f"the build {ended.cut_short or f'failed with exit code {ended.exit_code}'}")
        return sandbox.get(places.workspace, self._tree).tree

    def _use(self, sandbox: Sandbox, workspace: Tree) -> None:
        """Until a case changes the workspace or wrecks the sandbox. The rest then get another."""
        task, trier, is_fresh = self._evidence.task, Trier(sandbox, self._comparison, self._evidence.log), True
        while self._pending and (seconds := min(self._plan.seconds_each, self._seconds_left)):
            name, case = self._pending.popleft()
            self.problems[name] = "it ran out of memory"  # Nothing else takes the sandbox away in mid-case.
            try:
                if isinstance(case, Call):
                    self.problems[name] = trier.call(case, seconds)
                else:
                    self.problems[name] = trier.launch(self._plan.command or "", case, seconds)
            except RefusedError as error:
                del self.problems[name]
                self._pending.appendleft((name, case))
                if not is_fresh:
                    return
                if self._plan.build:
                    raise UngradableError(f"it could not be started after the build: {error}") from None
                raise FaultError("task", f"the task's environment cannot run the cases: {error}") from None
            self._evidence.log(f"{name}: {self.problems[name] or 'passed'}\n".encode())
            if sandbox.exceeded:
                return
            before, workspace, is_fresh = workspace, sandbox.get(sandbox.places.workspace, workspace).tree, False
            if before != workspace and without_caches(task, before) != without_caches(task, workspace):
                return
