"""The installs that run a stranger's code. Each backend confines them, with the scripts of images/project."""

import json
from dataclasses import dataclass

from trialbox.core import layout
from trialbox.core.agent import Agent
from trialbox.core.task import Task
from trialbox.core.tree import Tree, overlay, under
from trialbox.sandbox import contents

LOCK_PATH = f"{layout.LOCK}/bin:{layout.LOCK}/venv/bin"


@dataclass(frozen=True)
class Installation:
    owner: str
    files: Tree
    folder: str
    packages: str
    """The folder whose runtime/ has Python and Node."""
    script: str
    argument: str


def of_adapter(agent: Agent) -> Installation:
    borrowed = json.dumps(agent.project and agent.project.borrowed)
    files = contents.project_tree(agent)
    return Installation(agent.name, files, layout.PROJECT, layout.AGENT, "dependencies.py", borrowed)


def of_workspace(task: Task) -> Installation:
    files = overlay(under("app", task.build_context))
    return Installation(f"task {task.ref.id}", files, layout.LOCK, layout.TOOLS, "locked.py", layout.WORKSPACE)
