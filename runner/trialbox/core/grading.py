"""What graders are given and what they answer."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, Protocol

from trialbox.core.frozen import Frozen
from trialbox.core.sandbox import Sandbox, Sink
from trialbox.core.task import Task
from trialbox.core.tree import Tree


class Grade(Frozen):
    kind: str
    passed: bool
    score: float
    reason: str
    isolation: Literal["in-process", "separated"]
    tests: dict[str, str] | None = None
    """The outcome of each expected test."""
    exit_code: int | None = None
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Evidence:
    task: Task
    submission: Tree
    sandbox: Callable[[], AbstractContextManager[Sandbox]]
    """Opens a fresh, empty sandbox in the task's environment, without the agent."""
    log: Sink
    reference: Grade | None = None
    """What this grader gave the reference solution, if the task has one."""
    is_reference: bool = False


class Grader(Protocol):
    """A pydantic model of one `[[graders]]` table."""

    def grade(self, evidence: Evidence) -> Grade: ...
