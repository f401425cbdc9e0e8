"""Gives every task the run's MCP servers, and refuses an agent that could not be given all that the others get."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from trialbox.core.agent import Agent
from trialbox.core.errors import InputError, check_each
from trialbox.core.mcp import Server, load_server
from trialbox.core.sandbox import Isolation
from trialbox.core.task import Task
from trialbox.settings import Settings


def run_servers(settings: Settings, private: Collection[Path]) -> dict[str, Server]:
    return dict(
        check_each(lambda item: (item[0], load_server(*item, Path.cwd(), private)), settings.mcp_servers.items())
    )


def equipped(task: Task, servers: Mapping[str, Server]) -> Task:
    if clash := next(iter(task.servers.keys() & servers.keys()), None):
        raise InputError(f"task {task.ref.id} and the configuration both have an MCP server {clash!r}. Rename one.")
    return replace(task, servers={**task.servers, **servers})


def required(task: Task, document: Path | None) -> Task:
    if not document:
        return task
    from trialbox.tasks.project.prompt import with_requirements

    return with_requirements(task, document)


def require_supervisable(tasks: Iterable[Task], settings: Settings) -> None:
    if settings.writable_system:
        raise InputError(
            "a driver cannot follow the changes to a whole system. Leave out --writable-system or --driver-model."
        )
    if task := next((task for task in tasks if task.follow_ups), None):
        raise InputError(f"task {task.ref.id} has follow-up messages of its own. Leave out the task or --driver-model.")


def require_safe_looks(agents: Iterable[Agent], isolation: Isolation) -> None:
    """An agent that lives on between rounds must be paused, or it could work while its clock stands."""
    if isolation.backend in ("seatbelt", "job") and (
        agent := next((one for one in agents if one.manifest.protocol in ("acp", "jsonl")), None)
    ):
        raise InputError(
            f"agent {agent.name!r} speaks {agent.manifest.protocol}, and on {isolation.backend} cannot have a driver. "
            "Use --backend docker."
        )


def require_able(agent: Agent, tasks: Iterable[Task], has_driver: bool = False) -> None:
    for task in tasks:
        if task.servers and not agent.manifest.takes_servers:
            lack, key = f"cannot take MCP servers, and task {task.ref.id} has {', '.join(task.servers)}", "mcp"
        elif task.follow_ups and not agent.manifest.takes_follow_ups:
            lack, key = f"cannot take a follow-up message, and task {task.ref.id} has some", "follow_up"
        elif has_driver and not agent.manifest.takes_follow_ups:
            lack, key = "cannot take a follow-up message, and the driver sends some", "follow_up"
        else:
            continue
        other_way = f", or give its adapter.toml the key `{key}`" * (agent.manifest.protocol != "arc")
        raise InputError(f"agent {agent.name!r} {lack}. Leave it out{other_way}.", "agent_unable")
