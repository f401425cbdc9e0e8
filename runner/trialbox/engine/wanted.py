"""The tasks and agents to get ready ahead of a run, which needs no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from trialbox.agents.catalog import load_agent
from trialbox.core.agent import Agent
from trialbox.core.errors import check_each
from trialbox.core.mcp import Server
from trialbox.core.task import Task
from trialbox.engine.entrants import split_agent
from trialbox.engine.equipping import equipped, run_servers
from trialbox.engine.selection import private_paths
from trialbox.settings import Settings
from trialbox.tasks.discover import find_tasks, select_tasks


@dataclass(frozen=True)
class Wanted:
    tasks: list[Task]
    agents: list[Agent]
    servers: dict[str, Server]
    """The configuration's."""
    private: list[Path]

    @property
    def equipped(self) -> list[Task]:
        return [equipped(task, self.servers) for task in self.tasks]


def wanted_by(sources: Sequence[str], agents: Sequence[str], settings: Settings) -> Wanted:
    found = find_tasks(sources, settings)
    private = private_paths(settings, [task.folder for task in found])
    servers, tasks = run_servers(settings, private), select_tasks(found, settings.task) if sources else []
    names = dict.fromkeys(split_agent(given, settings.agents)[0] for given in agents)
    return Wanted(
        tasks, check_each(lambda name: load_agent(name, set(private), settings.agents), names), servers, private
    )
