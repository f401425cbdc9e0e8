"""What graders are given and what they answer."""

import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Protocol

from pydantic import AfterValidator, Field, StrictBool

from trialbox.core.errors import FaultError
from trialbox.core.frozen import Frozen
from trialbox.core.pack import CheckResult
from trialbox.core.sandbox import Sandbox, Sink
from trialbox.core.task import Task
from trialbox.core.tree import Entry, Tree
from trialbox.core.usage import Usage
from trialbox.core.web import WebResult

_Recurring = Annotated[str, AfterValidator(sys.intern)]
"""Held once, however many trials of a run have it."""


class Grade(Frozen):
    kind: str
    passed: bool
    score: float
    reason: str
    isolation: Literal["in-process", "separated"]
    """Whether the submission's code ran where it could have reached the checks, or their expected values."""
    tests: dict[_Recurring, _Recurring] | None = None
    """The outcome of each expected test or case. Only "passed" is a pass."""
    exit_code: int | None = None
    flags: tuple[str, ...] = ()
    web: WebResult | None = None
    checks: tuple[CheckResult, ...] | None = None
    """Those of a project's pack, in its order. `tests` has their outcomes by id."""
    rewards: dict[str, float] | None = None
    """What a Harbor task's verifier gave. They are the score, whatever `tests` say."""
    reward_file: str | None = None
    lacked: str | None = None
    """The complaint of an installer that the grader ran, which may be why it failed."""
    # The engine fills in the rest.
    weight: float = 1.0
    required: bool = True
    fixed: int | None = None
    broken: int | None = None


class JudgeModel(Frozen):
    """As a task names it. The user's own settings may replace any of it."""

    model: str | None
    base_url: str | None
    api_key_env: str | None


def _no_judge(_model: JudgeModel, _request: dict[str, Any]) -> str:
    raise FaultError("grader", "it asked a judge that it had not declared")


@dataclass(frozen=True)
class Conduct:
    """What the agent did, besides changing files."""

    answer: str = ""
    """Its final message."""
    transcript: Mapping[str, Any] = field(default_factory=dict)
    """In ATIF."""
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    exit_code: int | None = None
    was_stopped: bool = False
    """By one of the run's own limits."""
    protocol: str | None = None
    """That of its adapter."""


class Exhibits(Protocol):
    """A grader's own folder of files. A place is a path from the trial's folder."""

    def place(self, name: str) -> str: ...

    def log(self, name: str) -> AbstractContextManager[Sink]: ...

    def save(self, name: str, entry: Entry) -> str:
        """Returns its place."""


@dataclass(frozen=True)
class Evidence:
    task: Task
    submission: Tree
    sandbox: Callable[[], AbstractContextManager[Sandbox]]
    """Opens a fresh, empty sandbox in the task's environment, without the agent."""
    log: Sink
    conduct: Callable[[], Conduct] = Conduct
    """Read from the trial's folder when it is asked for."""
    reference: Grade | None = None
    """What this grader gave the reference solution, if the task has one."""
    is_reference: bool = False
    ask: Callable[[JudgeModel, dict[str, Any]], str] = _no_judge
    """Sends a chat request to the grader's judge, and returns what that says."""
    exhibits: Exhibits | None = None
    baked: Entry | None = None
    """What a Harbor task's verifier would install, as a layer."""
    driver: Callable[[dict[str, Any]], str] | None = None
    """Sends a chat request to the run's driver model, if it has one."""


class Grader(Frozen):
    """One `[[graders]]` table. Each kind adds its own keys."""

    kind: str
    weight: Annotated[float, Field(ge=0, strict=True)] = 1.0
    """Its share of the score."""
    required: StrictBool = True
    """Whether the trial fails without it."""

    @property
    def judge(self) -> JudgeModel | None:
        """The model that it asks, if any."""
        return None

    @property
    def needs_price(self) -> bool:
        """Whether it cannot grade an agent whose cost is unknown."""
        return False

    def check(self, task: Task) -> None:
        """Raises an InputError if the table cannot work on this task. Called when the task is loaded."""

    def grade(self, evidence: Evidence) -> Grade:
        raise NotImplementedError
