"""Makes a task of a task file's keys and its trees. Every format ends here."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from trialbox import registry
from trialbox.core.documents import validate
from trialbox.core.environment import Environment
from trialbox.core.errors import InputError, Problems, check_each, suggest
from trialbox.core.frozen import Frozen, digest_of
from trialbox.core.limits import MB, Limits
from trialbox.core.mcp import Server, ServerEntry, ServerName, load_server
from trialbox.core.task import Task, TaskRef
from trialbox.core.tree import Tree, overlay, read_tree, tree_digest
from trialbox.tasks.locks import Locked, locked
from trialbox.tasks.reference import ReferenceTable
from trialbox.tasks.shared import base_tree

PAGE = 4096


class TaskFile(Frozen):
    description: str = ""
    difficulty: str | None = None
    base: str | None = None
    graders: tuple[dict[str, Any], ...] = Field(min_length=1)
    environment: Environment = Environment()
    limits: Limits = Limits()
    follow_ups: tuple[Annotated[str, Field(pattern=r"\S")], ...] = ()
    visible: tuple[str, ...] = ()
    reference: ReferenceTable = ReferenceTable()
    mcp_servers: dict[ServerName, ServerEntry] = {}


def checked(table: dict[str, Any], path: Path) -> TaskFile:
    """If its own keys are wrong, the mistakes in its graders are listed with them."""
    try:
        return validate(TaskFile, table, path)
    except InputError as error:
        problems, graders = Problems(), table.get("graders")
        problems.add(str(error))
        if isinstance(graders, list) and all(isinstance(grader, dict) for grader in graders):
            with problems:
                _graders(graders, path)
        problems.raise_any()
        raise


def refuse_links(folder: Path, names: Iterable[str]) -> None:
    """A task may be a stranger's, and what these hold goes to agents."""
    for path in (folder / name for name in names):
        if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
            raise InputError(f"{path} is a link that leads out of its task. Put the files themselves there.")
        if path.is_symlink() and not path.exists():
            raise InputError(f"{path} is a link to nothing. Put the files themselves there.")


def assemble(
    path: Path, file: TaskFile, prompt: str, parts: Sequence[Tree], private: Sequence[Path], task_id: str, form: str
) -> Task:
    """`path` is the task file's, and `parts` are the workspace, the hidden files and the solution."""
    folder, (workspace, hidden, solution) = path.parent, parts
    workspace = overlay(base_tree(path, file.base), workspace) if file.base else workspace
    graders = _graders(file.graders, path)
    if not any(table["required"] for table in graders) or not any(table["weight"] for table in graders):
        raise InputError(f"{path}: at least one grader must be required, and at least one must have a weight.")
    secrets = [path, *private, *file.reference.files(folder)]
    context = _build_context(folder, file.environment.dockerfile, secrets)
    if file.environment.lock:
        lock = _locked(path, workspace, file.environment)
        context, workspace, file = lock.files, lock.workspace, file.model_copy(update={"environment": lock.environment})
    reference = file.reference.load(path, file.mcp_servers)
    size = sum(-(-entry.size // PAGE) * PAGE for entry in overlay(workspace, solution, hidden).values())
    if size > file.limits.workspace_mb * MB:
        raise InputError(f"{path}: the task's files take {size / MB:.1f} MB. Raise limits.workspace_mb above that.")
    trees = [tree_digest(tree) for tree in (workspace, hidden, solution, context)]
    servers = {name: _server(name, entry, secrets) for name, entry in file.mcp_servers.items()}
    served = {name: server.digest for name, server in servers.items()}
    digest = digest_of(
        prompt, file.follow_ups, graders, file.environment, file.limits, trees, served, repr(reference), file.visible
    )
    task = Task(
        ref=TaskRef(id=task_id, format=form, folder=folder, digest=digest),
        prompt=prompt,
        workspace=workspace,
        hidden=hidden,
        solution=solution or None,
        graders=tuple(graders),
        environment=file.environment,
        build_context=context,
        limits=file.limits,
        follow_ups=file.follow_ups,
        servers=servers,
        reference=reference,
        visible=file.visible,
        difficulty=file.difficulty,
    )
    check_each(lambda item: _check(item[1], task, f"{path}: grader {item[0]}"), enumerate(graders, 1))
    return task


def _locked(path: Path, workspace: Tree, environment: Environment) -> Locked:
    try:
        return locked(workspace, environment)
    except InputError as error:
        raise InputError(f"{path}: cannot install the dependencies: {error}") from None


def _graders(tables: Iterable[dict[str, Any]], path: Path) -> list[dict[str, Any]]:
    return check_each(lambda item: _grader(item[1], f"{path}: grader {item[0]}"), enumerate(tables, 1))


def _grader(table: dict[str, Any], source: str) -> dict[str, Any]:
    kind, kinds = table.get("kind"), registry.names("graders")
    if kind is None:
        raise InputError(
            f"{source}: the key 'kind' is missing among {', '.join(map(repr, table))}. {suggest('', kinds)}"
        )
    if kind not in kinds:
        raise InputError(f"{source}: unknown kind {kind!r}. {suggest(str(kind), kinds)}")
    return dict(validate(registry.load("graders", kind), table, source).model_dump(mode="json"))


def _server(name: str, entry: ServerEntry, secrets: list[Path]) -> Server:
    folder, own = secrets[0].parent, entry.folder or ""
    try:
        if own.startswith("~") or not (folder / own).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"mcp_servers.{name}.folder must lie inside the task's folder.")
        return load_server(name, entry, folder, secrets)
    except InputError as error:
        raise InputError(f"{secrets[0]}: {error}") from None


def _check(table: dict[str, Any], task: Task, source: str) -> None:
    try:
        registry.load("graders", table["kind"]).model_validate(table).check(task)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _build_context(folder: Path, dockerfile: str | None, secrets: list[Path]) -> Tree:
    """The Dockerfile's own folder. The hidden files and the solution are never in it, so never in the image."""
    if not dockerfile:
        return {}
    source, path = secrets[0], (folder / dockerfile).resolve()
    if not path.is_file():
        raise InputError(f"{source}: environment.dockerfile: {dockerfile} is not a file beside it.")
    if not path.is_relative_to(folder.resolve()):
        raise InputError(f"{source}: environment.dockerfile: {dockerfile} must lie inside the task's folder.")
    secret = {place.resolve() for place in (*secrets, folder / ".env")}
    return read_tree(path.parent, lambda item: Path(item).resolve() in secret)
