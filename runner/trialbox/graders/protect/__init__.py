"""Which files of a submission are the task's to provide. Edits to them are ignored, never punished."""

import re
from collections.abc import Callable, Container, Sequence
from functools import lru_cache

from trialbox.core.task import Task
from trialbox.core.tree import Entry, Tree, changed_paths, overlay
from trialbox.graders.protect.rules import Rules
from trialbox.graders.reading import resolve

__all__ = ["matcher", "trusted_tree", "without_caches"]

_CACHE = re.compile(r"(^|/)(__pycache__|\.pytest_cache|node_modules/\.(cache|vite|vite-temp))(/|$)")
_PACKAGE = re.compile(r"(.*?\b(node_modules|site-packages)/(@[^/]*/)?[^/]*).*", re.DOTALL)


def trusted_tree(
    task: Task, submission: Tree, command: str, test_ids: Sequence[str], editable: Sequence[str]
) -> tuple[Tree, list[str]]:
    """The submission with the task's own test files back and the hidden files laid last; and the ignored edits."""
    pristine, is_work, submission = task.workspace, matcher(editable), without_caches(task, submission)
    rules = Rules(task, submission, command, test_ids)
    judged = {path: rules.trusted(path) for path in changed_paths(pristine, submission) if not is_work(path)}
    ignored = {path: entry for path, entry in judged.items() if entry != submission.get(path)}
    files = (path for path in ignored if (submission.get(path) or pristine[path]).kind != "dir")
    tree = overlay(_replaced(submission, ignored), task.hidden)
    links = _links_to_hidden(task, tree, task.hidden.keys() - submission.keys())
    return _replaced(tree, dict.fromkeys(links)), sorted({*links, *(_PACKAGE.sub(r"\1", path) for path in files)})


def _links_to_hidden(task: Task, tree: Tree, unseen: Container[str]) -> list[str]:
    """A link to the expected output would be equal to it."""
    own = (task.workspace, task.hidden, task.solution or {})
    links = (
        path for path, entry in tree.items() if entry.kind == "link" and all(entry != other.get(path) for other in own)
    )
    return [path for path in links if resolve(tree, path) in unseen]


def without_caches(task: Task, submission: Tree) -> Tree:
    """What tools left behind could be stale or forged. No agent means it as an edit, so it is not flagged."""
    crates = (path.removesuffix("Cargo.toml") for path in task.workspace if path.rpartition("/")[2] == "Cargo.toml")
    built = tuple(f"{crate}target/" for crate in crates)
    edited = changed_paths(task.workspace, submission)
    caches = [path for path in edited if _CACHE.search(path) or f"{path}/".startswith(built)]
    return _replaced(submission, {path: task.workspace.get(path) for path in caches})


def _replaced(tree: Tree, changes: dict[str, Entry | None]) -> Tree:
    if not changes:
        return tree
    kept = {path: entry for path, entry in tree.items() if path not in changes}
    return overlay(kept, {path: entry for path, entry in changes.items() if entry})


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    return _compiled(tuple(patterns)) if patterns else lambda _: False


@lru_cache(1024)
def _compiled(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Threads share it, which pathspec's optional backends do not all allow."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns, backend="simple").match_file
