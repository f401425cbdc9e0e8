"""A project's acceptance pack: its manifest, its checklist, and what its checks find."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trialbox.core.environment import Environment
from trialbox.core.errors import InputError
from trialbox.core.frozen import Frozen
from trialbox.core.limits import Amount, Count, Limits
from trialbox.core.pack_steps import Name, Step
from trialbox.core.shell import ShellCommand
from trialbox.core.task import Task

FORMAT, MANIFEST, CHECKLIST = "project", "manifest.toml", "requirement-checklist.md"
Section = Literal["blackbox", "performance", "anti_cheat"]

_ITEM = re.compile(
    r"\s*(?:[-*+]\s+(?:\[[ xX]\]\s+)?|\d+[.)]\s+|\#+\s+|\|\s*)[*_`\[]*"
    r"(?P<id>[A-Z][A-Z0-9]*(?:-[A-Z][A-Z0-9]*)*-\d+(?:\.\d+)*[a-z]?)(?![^\W_])"
    r"[*_`\]:.]*\s*(?:[-:|\u2013\u2014]\s+)?(?P<text>.*)"
)


class Program(Frozen):
    command: ShellCommand
    announce: str | None = None
    """A regular expression for the line of stdout that says it is ready. Its group, if any, is the port."""
    port: Annotated[Count, Field(ge=1024, lt=1 << 16)] | None = None


class Check(Frozen):
    id: Name
    requirements: tuple[str, ...] = ()
    description: str = ""

    @property
    def covers(self) -> tuple[str, ...]:
        return self.requirements or (self.id,)


class BlackboxCheck(Check):
    steps: tuple[Step, ...] = ()
    scenario: str | None = None
    """A file of the pack with a step on each line. They follow `steps`."""
    time_limit: Amount = 60.0


class PerformanceCheck(BlackboxCheck):
    setup: tuple[Step, ...] = ()
    max_seconds: Amount
    max_ratio: Annotated[Amount, Field(ge=1)] = 2.0
    repeats: Count = 3


class AntiCheatCheck(Check):
    kind: Literal["hardcoded_values", "disabled_tests", "protected_files"]
    values: tuple[Annotated[str, Field(pattern=r"\S")], ...] = ()

    @model_validator(mode="after")
    def _values_fit(self) -> Self:
        if self.values and self.kind != "hardcoded_values":
            raise ValueError("values goes only with hardcoded_values. Remove it")
        return self


class Checks(Frozen):
    """The part of the manifest that its graders go by."""

    build: ShellCommand | None = None
    build_time_limit: Amount = 600.0
    timeout: Amount = 10.0
    protected: tuple[str, ...] = ()
    programs: dict[Name, Program] = {}
    sequences: dict[Name, tuple[Step, ...]] = {}
    blackbox: tuple[BlackboxCheck, ...] = Field(min_length=1)
    performance: tuple[PerformanceCheck, ...] = ()
    anti_cheat: tuple[AntiCheatCheck, ...] = ()

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        for name, count in Counter(check.id for check in self.every).items():
            if count > 1:
                raise ValueError(f"{count} checks have the id {name!r}. Give each its own, and list `requirements`")
        return self

    @property
    def every(self) -> tuple[Check, ...]:
        return (*self.blackbox, *self.performance, *self.anti_cheat)


class Manifest(Checks):
    description: str = ""
    difficulty: str | None = None
    requirements: str = "requirements.md"
    visible: tuple[str, ...] = ()
    environment: Environment = Environment()
    limits: Limits = Limits()


class CheckResult(Frozen):
    id: str
    section: Section
    requirements: tuple[str, ...]
    outcome: Literal["passed", "failed"]
    reason: str
    measured: float | None = None
    """Seconds, for a performance check that ran to its end."""
    limit: float | None = None
    """The seconds allowed: `max_seconds`, or more if the reference showed that the machine was slow."""


def is_honest(checks: Iterable[CheckResult]) -> bool:
    """If not, what the other checks found is worthless."""
    return all(check.outcome == "passed" for check in checks if check.section == "anti_cheat")


class Requirement(Frozen):
    id: str
    text: str


def parse_checklist(text: str) -> tuple[Requirement, ...]:
    """An item is a list entry, heading or table row that begins with an id, and the lines that go on with it."""
    items: dict[str, list[str]] = {}
    lines, is_headed, is_fenced = list[str](), False, False
    for line in text.splitlines():
        is_fenced ^= line.lstrip().startswith("```")
        if not is_fenced and (item := _ITEM.match(line)):
            if item["id"] in items:
                raise InputError(f"the id {item['id']} is given twice. Give each requirement its own.")
            items[item["id"]] = lines = [item["text"].rstrip("| ")]
            is_headed = line.startswith("#")
        elif not is_fenced and (line.startswith("#") or (not is_headed and re.match(r"[-*+|]|\d+[.)]\s|$", line))):
            lines = []
        else:
            lines.append(line)
    found = tuple(Requirement(id=name, text=" ".join(" ".join(lines).split())) for name, lines in items.items())
    if not found:
        raise InputError("it lists no requirement. Write each as `- BB-001: what must hold`.")
    if empty := [item.id for item in found if not item.text]:
        raise InputError(f"{empty[0]} has no text. Say what must hold.")
    return found


def checklist_of(task: Task) -> tuple[Requirement, ...]:
    """Empty unless the task is a project."""
    return parse_checklist(task.hidden[CHECKLIST].read().decode("utf-8-sig")) if task.ref.format == FORMAT else ()
