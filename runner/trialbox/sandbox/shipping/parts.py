"""The parts of a sandbox that take a network to make. Each has a key that its pins alone decide.

Bundles store these keys, so none may change. That is why what has its default value takes no part.
"""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from trialbox.core import layout
from trialbox.core.agent import Agent
from trialbox.core.environment import Environment, Packages
from trialbox.core.frozen import Frozen, digest_of
from trialbox.core.task import Task
from trialbox.core.tree import tree_digest
from trialbox.sandbox import contents

ROOT = "/"


@dataclass(frozen=True)
class Part:
    place: str
    """Where a sandbox has it. That is also its folder in its image."""
    key: str
    title: str
    task: Task | None = None
    agent: Agent | None = None
    servers: Packages | None = None


def _pins(model: Frozen, **which: Any) -> dict[str, Any]:
    return model.model_dump(mode="json", exclude_defaults=True, **which)


def is_default(task: Task | None) -> bool:
    return not task or task.environment == Environment()


def is_root_of(agent: Agent, task: Task | None) -> bool:
    """An agent that is built from a Dockerfile runs in that image, where the task has none."""
    return bool(agent.manifest.install.dockerfile) and is_default(task)


def of_task(task: Task | None) -> list[Part]:
    """With no task, the default environment."""
    environment = task.environment if task else Environment()
    pins = _pins(environment, exclude={"workdir", "web_packages"})
    if environment.dockerfile:
        pins["dockerfile"] = PurePosixPath(environment.dockerfile).name
    title = f"the environment of task {task.ref.id}" if task and pins else "the default environment"
    parts = [Part(ROOT, digest_of(ROOT, pins, tree_digest(task.build_context if task else {})), title, task)]
    if environment.web:
        parts.append(Part(layout.WEB, digest_of(layout.WEB), "Node, npm and Playwright", task))
        parts.append(Part(layout.STOCK, digest_of(layout.STOCK, environment.web_packages), "the npm cache", task))
    return parts


def of_agent(agent: Agent | None, servers: Packages | None) -> list[Part]:
    parts = []
    if servers:
        key = digest_of(layout.SERVERS, _pins(servers))
        parts.append(Part(layout.SERVERS, key, "the packages of MCP servers", servers=servers))
    if not agent:
        return parts
    install, title = agent.manifest.install, f"{agent.folder.stem or agent.name} {agent.manifest.version}".strip()
    program: list[object] = [_pins(install, include=set(Packages.model_fields))]
    if install.dockerfile:
        program += [install.dockerfile, agent.manifest.version, tree_digest(contents.adapter_tree(agent))]
    if install or install.dockerfile:
        parts.append(Part(layout.AGENT, digest_of(layout.AGENT, program), title, agent=agent))
    if agent.project:
        key = digest_of(layout.PROJECT, program, tree_digest(contents.project_tree(agent)), agent.project.borrowed)
        parts.append(Part(layout.PROJECT, key, f"the dependencies of {title}", agent=agent))
    return parts
