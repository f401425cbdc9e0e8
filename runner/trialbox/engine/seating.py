"""Gives a task the files that its image has in the workspace, which are known only once that is prepared."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from trialbox.core import layout
from trialbox.core.archive import tar_in_place
from trialbox.core.errors import FaultError
from trialbox.core.limits import MB, Limits
from trialbox.core.sandbox import Root
from trialbox.core.task import Task
from trialbox.core.tree import Tree, overlay
from trialbox.engine.exposure import SHORTEST


@lru_cache(maxsize=64)  # A task's trials follow one another, and a whole set's listings would fill the memory.
def _files(archive: Path | None) -> Tree:
    return tar_in_place(archive) if archive else {}


def seated(task: Task, root: Root) -> Task:
    if not root.files:
        return task
    own = _files(root.files[root.workspace])
    if not task.system:  # A Harbor task may be about its history. Any other's could hold the answer.
        own = {path: entry for path, entry in own.items() if {".git", "__pycache__"}.isdisjoint(path.split("/"))}
    hidden = overlay(_files(root.files.get(layout.TESTS)), task.hidden)
    return replace(task, workspace=overlay(own, task.workspace), hidden=hidden)


def shown(task: Task) -> list[str]:
    """Remarks on a Harbor task that gives its scripts away. It has no key to say that this is meant, so it runs."""
    if not task.system:
        return []
    solution = task.reference.files if task.reference else {}
    scripts = {"solution/solve.sh": solution.get("solve.sh"), "tests/test.sh": task.hidden.get("test.sh")}
    names = {entry.identity: name for name, entry in scripts.items() if entry and entry.size >= SHORTEST}
    for tree, remark in ((task.workspace, "agents can see {}"), (task.build_context, "its image may hold {}")):
        if copies := {names[entry.identity] for entry in tree.values() if entry.identity in names}:
            return [remark.format(f"a copy of {name}") for name in sorted(copies)]
    return []


def require_room(task: Task, limits: Limits) -> None:
    if (size := sum(entry.size for entry in task.workspace.values()) / MB) > limits.workspace_mb:
        raise FaultError(
            "task", f"its image has {size:.0f} MB in the workspace, over its limit of {limits.workspace_mb}"
        )
