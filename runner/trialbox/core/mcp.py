"""An MCP server that every agent is given. It runs inside the agent's sandbox, on stdio."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints

from trialbox.core.environment import Packages
from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.tree import Tree, is_dotenv, read_tree, tree_digest

ServerName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9-]{0,23}$")]
"""Agents put it into the names of tools, and split those at underscores."""
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class ServerEntry(Packages):
    """An `[mcp_servers.NAME]` table of a task or of the configuration."""

    command: tuple[str, ...] = Field(min_length=1)
    env: dict[Variable, str] = {}
    folder: str | None = None
    """Its own files, which the mark {server} stands for."""


@dataclass(frozen=True)
class Server:
    entry: ServerEntry
    files: Tree

    @property
    def digest(self) -> str:
        return digest_of(self.entry.model_dump(exclude={"folder"}), tree_digest(self.files))


def load_server(name: str, entry: ServerEntry, beside: Path, private: Iterable[Path]) -> Server:
    if entry.folder is None:
        return Server(entry, {})
    folder = (beside / os.path.expanduser(entry.folder)).resolve()
    if not folder.is_dir():
        raise InputError(f"mcp_servers.{name}.folder: {folder} is not a folder.")
    for path in map(Path.resolve, private):
        if path.exists() and (path.is_relative_to(folder) or folder.is_relative_to(path)) and not is_dotenv(path.name):
            raise InputError(
                f"mcp_servers.{name}.folder: agents see this folder, and must not see {path}. Give the server a folder "
                "of its own."
            )
    return Server(entry, read_tree(folder, lambda item: is_dotenv(item.name)))


def packages_of(servers: Iterable[Server]) -> Packages:
    """A trial's servers share one folder of packages."""
    entries = [server.entry for server in servers]
    lists = {key: [name for entry in entries for name in getattr(entry, key)] for key in Packages.model_fields}
    words = [word for entry in entries for word in entry.command]
    return Packages.model_validate(lists).with_runtimes([*words, *["{node}"] * bool(lists["npm"])])
