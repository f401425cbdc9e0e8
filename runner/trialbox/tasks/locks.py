"""`lock = true`: the least of a workspace that decides its dependencies, so that many commits share one install."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from trialbox.core.environment import NODE, Environment, with_programs
from trialbox.core.errors import InputError
from trialbox.core.tree import Tree, overlay
from trialbox.tasks import locks_node, locks_python
from trialbox.tasks.lock_files import table_in, text_in

LOCK_FILES = "package-lock.json, pnpm-lock.yaml, uv.lock or requirements*.txt"
_OTHERS = ("yarn.lock", "bun.lock", "bun.lockb", "poetry.lock", "Pipfile.lock", "pdm.lock")
_PYTHONS = ("3.13", "3.12", "3.11", "3.10", "3.9", "3.14")


@dataclass(frozen=True)
class Locked:
    files: Tree
    """For images/project/locked.py."""
    environment: Environment
    """With the programs that install and run them."""
    workspace: Tree
    """With what an install would have left in it."""


def has_lock(workspace: Tree) -> bool:
    """Whether it has one that `lock = true` reads."""
    return bool(locks_node.lock_names(workspace) or locks_python.lock_names(workspace))


def needs_lock(workspace: Tree) -> bool:
    """Whether it has dependencies at all, so that its tests could not run without `lock = true`."""
    if has_lock(workspace) or any(name in workspace for name in _OTHERS):
        return True
    node, project = table_in(workspace, "package.json"), table_in(workspace, "pyproject.toml").get("project", {})
    return bool(node.get("dependencies") or node.get("devDependencies") or project.get("dependencies"))


def locked(workspace: Tree, environment: Environment) -> Locked:
    if not has_lock(workspace):
        other = next((f" {name} is not supported." for name in _OTHERS if name in workspace), "")
        raise InputError(
            f"the workspace has no {LOCK_FILES} at its top.{other} Add one, or list packages under `environment`."
        )
    try:
        node, python = locks_node.files(workspace), locks_python.files(workspace)
        traces = overlay(
            locks_node.links(workspace, node) if node else {}, locks_python.record(workspace) if python else {}
        )
        wanted = [*(_node(workspace) if node else ()), *(_python(workspace) if python else ())]
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        raise InputError(f"a lock file or its manifest is not as its tool writes it: {error!r}. Repair it.") from None
    conda = with_programs(environment.conda, wanted)
    return Locked(overlay(node, python), environment.model_copy(update={"conda": conda}), overlay(traces, workspace))


def _node(workspace: Tree) -> Iterator[str]:
    major = re.match(r"v?([2-9]\d)\b", text_in(workspace, ".nvmrc") or text_in(workspace, ".node-version"))
    yield f"nodejs={major[1]}" if major and not NODE.startswith(f"nodejs={major[1]}.") else NODE


def _python(workspace: Tree) -> Iterator[str]:
    from packaging.specifiers import SpecifierSet

    project = table_in(workspace, "uv.lock") or table_in(workspace, "pyproject.toml").get("project", {})
    allowed = SpecifierSet(project.get("requires-python", ""))
    asked = re.findall(r"(?m)^(?:cpython[-@])?(3\.\d+)", text_in(workspace, ".python-version"))
    fitting = (minor for minor in _PYTHONS if any(f"{minor}.{patch}" in allowed for patch in range(30)))
    if not (version := next(iter(asked), None) or next(fitting, None)):
        raise InputError(f"no Python from 3.9 to 3.14 meets requires-python {allowed}. Name one in .python-version.")
    yield from (f"python={version}", "pip", *["uv"] * ("uv.lock" in workspace))
