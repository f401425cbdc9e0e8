"""Inputs go to the solution, and plain data comes back. The expected values stay on the host."""

import random
import re
import time
from collections import deque
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, StrictBool, model_validator

from trialbox.core.errors import FaultError, RefusedError
from trialbox.core.frozen import digest_of
from trialbox.core.grading import Evidence, Grade
from trialbox.core.limits import Amount
from trialbox.core.sandbox import Sandbox
from trialbox.core.task import Task
from trialbox.core.tree import tree_digest
from trialbox.graders.cases.case import Call, Function, Launch
from trialbox.graders.cases.compare import Comparison
from trialbox.graders.cases.reading import by_name, from_file
from trialbox.graders.cases.trying import Trier
from trialbox.graders.protect import without_caches
from trialbox.graders.running import UngradableError, run_to_end, sandbox_with
from trialbox.graders.tally import Counting, share, summary

Script = Annotated[str, Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]
Pending = deque[tuple[str, Call | Launch]]


class CasesGrader(Counting):
    model_config = ConfigDict(allow_inf_nan=True, ser_json_inf_nan="constants")

    kind: Literal["cases"]
    function: Function | None = None
    command: Script | None = None
    build: Script | None = None
    """Runs before the cases."""
    cases: tuple[dict[str, JsonValue], ...] = ()
    file: str | None = None
    """In hidden/."""
    tolerance: Annotated[float, Field(ge=0, lt=1, strict=True)] | None = None
    unordered: StrictBool = False
    exact: StrictBool = False
    case_time_limit: Annotated[Amount, Field(allow_inf_nan=False)] = 10.0
    time_limit: Annotated[Amount, Field(allow_inf_nan=False)] = 600.0

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        if bool(self.function) == bool(self.command):
            raise ValueError("give function or command, and only one of them")
        if bool(self.cases) == bool(self.file):
            raise ValueError("give cases or a file of them, and only one of the two")
        if self.exact and self.function:
            raise ValueError("exact is for a command's output. For a function's numbers, set tolerance = 0")
        return self

    def check(self, task: Task) -> None:
        self._read(task)

    def _read(self, task: Task) -> dict[str, Call | Launch]:
        inline = [(f"case {number}", case) for number, case in enumerate(self.cases, 1)]
        return by_name(from_file(task, self.file) if self.file else inline, self.function)

    def grade(self, evidence: Evidence) -> Grade:
        cases, tree = self._read(evidence.task), without_caches(evidence.task, evidence.submission)
        # No solution can work out this order, since the task's digest covers the answers. Yet a regrade repeats it.
        order = random.Random(digest_of(evidence.task.ref.digest, tree_digest(tree)))
        pending = deque(order.sample(list(cases.items()), len(cases)))
        problems: dict[str, str] = {}
        deadline, stopped = time.monotonic() + self.time_limit, ""
        while pending and not stopped:  # A case that wrecks its sandbox fails alone, and the rest get another.
            left = len(pending)
            try:
                with sandbox_with(evidence, tree) as sandbox:
                    self._prepare(evidence, sandbox, deadline)
                    stopped = self._try(evidence, sandbox, pending, problems, deadline)
            except UngradableError as error:
                stopped = str(error) if len(pending) == left else ""
        tests = {
            name: "not run" if name not in problems else "failed" if problems[name] else "passed" for name in cases
        }
        first = next((name for name, outcome in tests.items() if outcome != "passed"), None)
        return Grade(
            kind=self.kind,
            passed=self.is_enough(tests, evidence),
            score=share(tests),
            reason=summary(tests, "cases") + (f": {problems.get(first, stopped)}" if first else ""),
            isolation="separated",
            tests=tests,
        )

    def _prepare(self, evidence: Evidence, sandbox: Sandbox, deadline: float) -> None:
        def run(*argv: str) -> int | None:
            seconds = max(deadline - time.monotonic(), 0)
            return run_to_end(sandbox, argv, seconds, evidence.log, evidence.log).exit_code

        program = re.match(r"\s*([\w.+-]+)(\s|$)", self.build or self.command or "")
        if program and not evidence.reference and not sandbox.places.windows:
            if run(*sandbox.places.shell('command -v "$0" >/dev/null'), program[1]) == 1:
                raise FaultError("task", f"the task's environment has no program {program[1]}")
        if self.build and (code := run(*sandbox.places.shell(self.build))) != 0:
            raise UngradableError("the build did not end" if code is None else f"the build's exit code was {code}")

    def _try(
        self, evidence: Evidence, sandbox: Sandbox, pending: Pending, problems: dict[str, str], deadline: float
    ) -> str:
        """Goes on while this sandbox lasts, and says why if no other should follow."""
        trier = Trier(sandbox, Comparison(self.tolerance, self.unordered, self.exact), evidence.log)
        is_fresh = True
        while pending:
            if (seconds := min(self.case_time_limit, deadline - time.monotonic())) <= 0:
                return f"the cases did not end within {self.time_limit:g} s"
            name, case = pending.popleft()
            problems[name] = "it ran out of memory"  # Nothing else takes the sandbox away in mid-case.
            try:
                if isinstance(case, Call):
                    problems[name] = trier.call(case, seconds)
                else:
                    problems[name] = trier.launch(self.command or "", case, seconds)
            except RefusedError as error:
                if is_fresh and not self.build:
                    raise FaultError("task", f"the task's environment cannot run the cases: {error}") from None
                if is_fresh:
                    problems[name] = str(error)
                    continue
                del problems[name]
                pending.appendleft((name, case))
                break
            evidence.log(f"{name}: {problems[name] or 'passed'}\n".encode())
            is_fresh = False
            if sandbox.exceeded:
                break
        return ""
