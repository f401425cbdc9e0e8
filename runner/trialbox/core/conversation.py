"""A conversation with a model, whatever the protocol."""

from dataclasses import dataclass, field
from typing import Any, Literal

from trialbox.core.usage import Usage


@dataclass(frozen=True, slots=True)
class Media:
    media_type: str
    data: str
    """In base 64."""


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    name: str
    arguments: str
    """As the model wrote them: JSON, or free text for a tool that takes that."""


Parts = tuple[str | Media, ...]


@dataclass(frozen=True, slots=True)
class Turn:
    role: Literal["system", "user", "agent", "tool"]
    parts: Parts = ()
    reasoning: str = ""
    calls: tuple[Call, ...] = ()
    answers: str = ""
    """The id of the call that a tool's turn is the result of."""

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.parts if isinstance(part, str))


@dataclass
class Step:
    turn: Turn
    time: str | None = None
    usage: Usage | None = None
    """Only a reply that came through the gateway has one."""
    is_copied: bool = False
    """It is an agent's own account of what came before."""
    results: dict[int, Parts] = field(default_factory=dict)
    """By the place of the call in the turn."""


@dataclass
class Thread:
    """A trial has one for the agent, and one for each subagent or side call."""

    number: int = 1
    steps: list[Step] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)
    """As a chat request defines them."""
