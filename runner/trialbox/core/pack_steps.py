"""The steps by which an acceptance pack drives a program."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from trialbox.core.frozen import Frozen
from trialbox.core.limits import Amount, Count
from trialbox.core.shell import ShellCommand

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][\w.-]*$")]
Variable = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]
Pointer = Annotated[str, Field(pattern=r"^(/.*)?$")]

ACTIONS = {
    "start": ("name", "args", "timeout"),
    "connect": ("name",),
    "send": ("on",),
    "expect": ("on", "where", "capture", "timeout"),
    "find": ("on", "capture", "timeout"),
    "never": ("on", "timeout"),
    "close": (),
    "exit": ("on", "stderr", "timeout"),
    "kill": (),
    "http": ("on", "headers", "body", "status", "reply", "reply_headers", "capture", "timeout"),
    "script": ("on", "timeout"),
    "sleep": (),
    "use": (),
    "repeat": ("steps",),
}
"""Each with the keys that may go with it."""


class Step(Frozen):
    start: Name | None = None
    connect: Name | None = None
    send: JsonValue = None
    expect: JsonValue = None
    find: JsonValue = None
    never: JsonValue = None
    close: Name | None = None
    exit: Annotated[int, Field(ge=0, strict=True)] | None = None
    kill: Literal[True] | None = None
    http: Annotated[str, Field(pattern=r"^[A-Z]+ /")] | None = None
    script: ShellCommand | None = None
    sleep: Amount | None = None
    use: Name | None = None
    repeat: Count | None = None

    on: Name | None = None
    name: Name | None = None
    args: ShellCommand | None = None
    where: JsonValue = None
    capture: dict[Variable, Pointer] | None = None
    timeout: Amount | None = None
    stderr: JsonValue = None
    headers: dict[str, str] | None = None
    body: JsonValue = None
    status: Annotated[int, Field(strict=True)] | dict[str, JsonValue] | None = None
    reply: JsonValue = None
    reply_headers: dict[str, JsonValue] | None = None
    steps: tuple["Step", ...] | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if len(actions := [key for key in self.given if key in ACTIONS]) != 1:
            raise ValueError(f"a step has exactly one of {', '.join(ACTIONS)}; this has {', '.join(actions) or 'none'}")
        if stray := [key for key in self.given if key not in (self.action, *ACTIONS[self.action])]:
            raise ValueError(f"{stray[0]} does not go with {self.action}. Remove it")
        if self.repeat and not self.steps:
            raise ValueError("repeat needs steps")
        if self.connect and not self.name:
            raise ValueError("connect needs a name for the connection")
        return self

    @property
    def given(self) -> dict[str, Any]:
        return {key: value for key, value in self if value is not None}

    @property
    def action(self) -> str:
        return next(key for key in ACTIONS if getattr(self, key) is not None)


def flattened(steps: Sequence[Step]) -> Iterator[Step]:
    """With those inside each `repeat`, once."""
    for step in steps:
        yield step
        yield from flattened(step.steps or ())
