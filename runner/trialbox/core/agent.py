"""An agent: a manifest over a protocol driver."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from trialbox.core.environment import Install
from trialbox.core.frozen import Frozen
from trialbox.core.model import WireName

if TYPE_CHECKING:
    from trialbox.core.sandbox import Sandbox


class Manifest(Frozen):
    """The keys of adapter.toml."""

    protocol: str = "command"
    command: tuple[str, ...] = ()
    description: str = ""
    version: str = ""
    model: Literal["required", "optional", "none"] = "optional"
    speaks: WireName | None = None
    env: dict[str, str] = {}
    env_allow: tuple[str, ...] = ()
    home: dict[str, str] = {}
    install: Install = Install()

    @model_validator(mode="after")
    def _has_a_command(self) -> Self:
        if not self.command and self.protocol != "control":
            raise ValueError('the key \'command\' is missing. Add it, as in command = ["bash", "{adapter}/agent.sh"]')
        return self


class Agent(Frozen):
    name: str
    manifest: Manifest
    folder: Path
    files: tuple[str, ...]
    """The paths below the folder that a sandbox may see."""
    digest: str
    shipped: bool

    @property
    def is_oracle(self) -> bool:
        """The control whose workspace has the reference solution laid over it."""
        return self.shipped and self.name == "oracle"


@dataclass(frozen=True)
class Launch:
    """All that a protocol driver is told. It never sees the task."""

    argv: tuple[str, ...]
    env: Mapping[str, str]
    prompt: bytes
    stdout: Callable[[bytes], None]
    stderr: Callable[[bytes], None]


Driver = Callable[["Sandbox", Launch], int]
"""Runs an agent to its end and returns its exit code. Killing the sandbox's processes makes it return."""
