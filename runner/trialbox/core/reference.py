"""What a task's reference does, where the files of solution/ are not enough."""

from typing import Any

from pydantic import SkipValidation

from trialbox.core.frozen import Frozen
from trialbox.core.tree import Tree

OWN_TOOLS = ("read", "write", "edit", "list", "shell")
"""Those that the runner carries out, for a reference or an agent."""


class ReferenceCall(Frozen):
    tool: str
    server: str | None = None
    """The MCP server that has the tool. With none it is one of the runner's own."""
    arguments: dict[str, Any] = {}


class Reference(Frozen):
    """In this order, after solution/ has been laid over the workspace."""

    patch: bytes | None = None
    script: str | None = None
    files: SkipValidation[Tree] = {}
    """What the script finds in /solution."""
    env: dict[str, str] = {}
    """The script's."""
    calls: tuple[ReferenceCall, ...] = ()
    answer: str | None = None
    """By default, what the script prints."""

    @property
    def runs(self) -> bool:
        """Whether it needs a sandbox."""
        return bool(self.patch or self.script or self.calls)
