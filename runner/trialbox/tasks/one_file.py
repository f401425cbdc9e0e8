"""A task in one YAML file, posed against the user's repository."""

import logging
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from trialbox.core.documents import read_document, validate
from trialbox.core.environment import NODE, Environment
from trialbox.core.errors import InputError, nearest
from trialbox.core.repository import Repository
from trialbox.core.task import Task
from trialbox.core.tree import Tree
from trialbox.tasks.assembling import TaskFile, assemble
from trialbox.tasks.checkout import Checkout
from trialbox.tasks.locks import needs_lock
from trialbox.tasks.locks_python import source_roots
from trialbox.tasks.one_file_keys import OneFile

FORMAT = "one-file"
_FORBIDDEN = "Add no new dependency. The project's own are installed already."
_ALLOWED = (
    "You may add dependencies, with `npm install` or `pip install --user`. Declare each in the project's manifest, "
    "since only those are installed for the tests. Keep the versions of the existing ones."
)


def id_of(path: Path) -> str:
    """A broken file goes by its name, and says what is wrong when it is loaded."""
    with suppress(InputError):
        if type(given := read_document(path).get("task_id")) in (str, int) and str(given).strip():
            return str(given).strip()
    return path.stem


def load(path: Path, checkout: Checkout) -> Task:
    file = validate(OneFile, read_document(path), path)
    repository, workspace = checkout.repository, checkout.tree
    if not (command := file.success_criteria.test_cmd or repository.test_cmd):
        raise InputError(f"{path}: no test command. Give success_criteria.test_cmd, --test-cmd or BENCH_TEST_CMD.")
    environment = _environment(path, file.environment, workspace, repository)
    command = _import_path(workspace, environment) + command
    tests = {"command": command, "names": file.success_criteria.must_pass, "install_new": repository.new_dependencies}
    graders: list[dict[str, Any]] = [
        {"kind": "repository", "time_limit": 60.0 * file.success_criteria.test_time_min, **tests}
    ]
    if not repository.new_dependencies:
        graders.append({"kind": "diff", "no_new_dependencies": True, "weight": 0})
    minutes = file.time_budget_min or (
        None if "seconds" in file.limits.model_fields_set else repository.time_budget_min
    )
    table = {
        "difficulty": file.difficulty,
        "graders": graders,
        "environment": environment,
        "limits": file.limits.model_copy(update={"seconds": 60.0 * minutes} if minutes else {}),
    }
    prompt = _prompt(file, list(_context(path, file.context_paths, workspace)), command, repository)
    return assemble(path, validate(TaskFile, table, path), prompt, (workspace, {}, {}), (), file.task_id, FORMAT)


def _environment(path: Path, given: Environment, workspace: Tree, repository: Repository) -> dict[str, Any]:
    if given.dockerfile or given.workdir:
        raise InputError(f"{path}: environment: a one-file task takes no dockerfile or workdir. Name a built image.")
    table = given.model_dump(exclude_unset=True)
    if table.keys() <= {"conda", "apt"}:
        table["lock"] = needs_lock(workspace)
        if not table["lock"] and "package.json" in workspace and not given.conda:
            table["conda"] = [NODE]
    if repository.new_dependencies and not table.get("lock"):
        raise InputError(f"{path}: --allow-new-dependencies needs a repository with a lock file. Commit one.")
    return table


def _import_path(workspace: Tree, environment: dict[str, Any]) -> str:
    """Its team installs the project before testing it. An install from a lock file stands in for that by itself."""
    is_package = "setup.py" in workspace or "pyproject.toml" in workspace
    if not is_package or environment.get("lock") or environment.get("image"):
        return ""
    roots = ":".join(f"$PWD/{root}" for root in source_roots(workspace))
    return f'export PYTHONPATH="{roots}"; ' * bool(roots)


def _context(source: Path, paths: Sequence[str], workspace: Tree) -> Iterator[str]:
    for given in paths:
        path = posixpath.normpath(given.replace("\\", "/"))
        if path.startswith("/") or path.partition("/")[0] == "..":
            raise InputError(f"{source}: context_paths: {given} is outside the repository. Write it from its top.")
        if path in workspace or path == "." or any(fnmatchcase(name, path.replace("**/", "*")) for name in workspace):
            yield path
        else:
            hint = nearest(path, workspace, 0.9)
            logging.getLogger(__name__).warning("%s: context_paths: the workspace has no %r. %s", source, path, hint)
            yield f"{path} (does not exist yet)"


def _prompt(file: OneFile, context: Sequence[str], command: str, repository: Repository) -> str:
    def section(title: str, items: Sequence[str]) -> str:
        return "\n".join([f"{title}\n", *("- " + item.replace("\n", "\n  ") for item in items)]) if items else ""

    names = file.success_criteria.must_pass
    parts = (
        file.description or "Change the repository in the current folder.",
        section("Requirements:", file.requirements),
        section("Constraints:", [*file.constraints, _ALLOWED if repository.new_dependencies else _FORBIDDEN]),
        section("Start with these paths:", context),
        f"Your work is checked with this command, on the repository's tests as they are now:\n\n    {command}",
        section("These must pass, and so must every test that passes now:", names) or "It must pass.",
    )
    return "\n\n".join(filter(None, parts)) + "\n"
