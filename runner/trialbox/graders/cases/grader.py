"""Inputs go to the solution, and plain data comes back. The expected values stay on the host."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, StrictBool, model_validator

from trialbox.core.grading import Evidence, Grade
from trialbox.core.limits import Amount
from trialbox.core.shell import ShellCommand
from trialbox.core.task import Task
from trialbox.graders.cases.case import Call, Function, Launch
from trialbox.graders.cases.compare import Comparison
from trialbox.graders.cases.reading import by_name, from_file
from trialbox.graders.cases.series import Plan, Series
from trialbox.graders.tally import Counting, share, summary


class CasesGrader(Counting):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    kind: Literal["cases"]
    function: Function | None = None
    command: ShellCommand | None = None
    build: ShellCommand | None = None
    """Runs before the cases."""
    cases: tuple[dict[str, Any], ...] = ()
    file: str | None = None
    """In hidden/."""
    tolerance: Annotated[float, Field(ge=0, lt=1, strict=True)] | None = None
    unordered: StrictBool = False
    exact: StrictBool = False
    case_time_limit: Amount = 10.0
    time_limit: Amount = 600.0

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
        cases = self._read(evidence.task)
        plan = Plan(self.command, self.build, self.case_time_limit, self.time_limit)
        series = Series(evidence, plan, Comparison(self.tolerance, self.unordered, self.exact))
        stopped = series.run(cases)
        tried = {name: "failed" if problem else "passed" for name, problem in series.problems.items()}
        tests = {name: tried.get(name, "not run") for name in cases}
        first = next((name for name, outcome in tests.items() if outcome != "passed"), None)
        return Grade(
            kind=self.kind,
            passed=self.is_enough(tests, evidence),
            score=share(tests),
            reason=summary(tests, "cases") + (f": {series.problems.get(first, stopped)}" if first else ""),
            isolation="separated",
            tests=tests,
        )
