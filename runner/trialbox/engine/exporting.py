"""A trial's stored work, as a folder or as a patch. An agent wrote it, so none of it may lead out or run by itself."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from trialbox.core.errors import InputError, suggest
from trialbox.core.patch import patch_of
from trialbox.core.results import RunMeta, TrialResult
from trialbox.core.runs import META
from trialbox.core.task import Task
from trialbox.core.tree import Tree, file_of, tree_digest
from trialbox.engine.preparing import prepare
from trialbox.engine.recorded import places_of, tasks_of
from trialbox.engine.seating import seated
from trialbox.graders.byproducts import ByProducts, changed_files
from trialbox.graders.reading import resolve
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import load_settings
from trialbox.store.changes import load_changes
from trialbox.store.folder import RunFolder


@dataclass(frozen=True)
class Work:
    name: str
    pristine: Tree
    final: Tree
    changed: Sequence[str]
    """Less caches and the like."""
    is_exact: bool
    """Whether the task's workspace is still the one that the agent was given."""

    def patch(self) -> Iterator[bytes]:
        return patch_of(self.pristine, self.final, filter(_is_inert, self.changed))

    def browsable(self) -> Tree:
        """A link that leads out, or nowhere, becomes a file that says where."""
        tree = {path: entry for path, entry in self.final.items() if _is_inert(path)}
        for path, entry in tree.items():
            if entry.kind != "link":
                continue
            if os.name != "nt" and (target := resolve(self.final, path)) and target in tree:
                # In the sandbox, it may have got there by way of /workspace.
                tree[path] = replace(entry, identity=posixpath.relpath(f"/{target}", posixpath.dirname(f"/{path}")))
            else:
                tree[path] = file_of(b"a link to " + os.fsencode(entry.identity) + b"\n")
        return tree


def _is_inert(path: str) -> bool:
    """git would run the hooks and the settings in a .git, on as little as a look at the folder."""
    is_foreign = os.name == "nt" and not {*"\\:"}.isdisjoint(path)
    return not is_foreign and not any(part.lower().rstrip(". ") in (".git", "git~1") for part in path.split("/"))


def _from_images(tasks: Sequence[Task], run: Path, meta: RunMeta) -> dict[str, Task]:
    """The changes are against the files of an image, which the run does not hold."""
    if not tasks:
        return {}
    settings = load_settings({}).model_copy(update={**places_of(run, meta), "backend": meta.isolation.backend})
    with choose_backend(settings) as (backend, isolation):
        roots = prepare(backend, isolation.machine, tasks, (), lambda _: None)
    for task in tasks:
        if task.environment.image and roots[task.ref.id, None].digest != meta.tasks[task.ref.id].environment:
            raise InputError(f"the image {task.environment.image} is not the one that the run had. Restore it.")
    return {task.ref.id: seated(task, roots[task.ref.id, None]) for task in tasks}


def stored_work(
    path: Path, globs: Sequence[str], agents: Sequence[str]
) -> tuple[list[TrialResult], Iterator[Work], bool]:
    """The trials of a run, or the one whose folder this is, their work, and which of the two it was."""
    run = next((folder for folder in (path, *path.resolve().parents[:3]) if (folder / META).is_file()), path)
    folder = RunFolder(run)
    meta, is_one = folder.meta(), run != path
    for agent in set(agents) - meta.agents.keys():
        raise InputError(f"the run has no agent {agent!r}. {suggest(agent, meta.agents)}")
    results = [result for result in folder.results() if not agents or result.agent in agents]
    results = [result for result in results if (run / result.folder).resolve().is_relative_to(path.resolve())]
    tasks, _ = tasks_of(run, meta, globs, {result.task for result in results})
    results = [result for result in results if result.task in tasks and (run / result.folder / "changes.json").exists()]
    if not results:
        raise InputError(f"{path}: no such trial has left any work.")

    own = {name: tree_digest(task.workspace) for name, task in tasks.items()}
    tasks |= _from_images([task for task in tasks.values() if task.environment.workdir], run, meta)

    def work(result: TrialResult) -> Work:
        task = tasks[result.task]
        final, left = load_changes(run / result.folder, task.workspace), ByProducts(task)
        changed = [name for name in changed_files(task, final) if name in task.workspace or not left.root(name)]
        is_exact = own[result.task] == meta.tasks[result.task].workspace
        return Work(result.folder.split("/")[1], task.workspace, final, changed, is_exact)

    return results, map(work, results), is_one and len(results) == 1
