"""Imports a repository's history. A commit's parent is the workspace, its message the prompt, and its tests hidden."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.patch import patch_of
from trialbox.core.tree import FOLDER, Tree, changed_paths, file_of, overlay, under
from trialbox.tasks.credentials import without_credentials
from trialbox.tasks.gitrepo import tree_at
from trialbox.tasks.history.commits import Commit, History, UnfitError
from trialbox.tasks.history.dropped import summary
from trialbox.tasks.history.guessing import unnamed
from trialbox.tasks.history.paths import is_hidden
from trialbox.tasks.history.runners import Setup, environment_of, grader_of
from trialbox.tasks.importing import Import, NewTask, task_file, text_file

GUESSES = "must-guess.txt"
_DELETIONS = "deletions.patch"


def convert(
    source: Path, job: Import, span: str = "HEAD", limit: int | None = None, setup: Setup | None = None
) -> Iterator[NewTask]:
    """The tasks are yet to be validated. `limit` is how many are made, from the newest commit back."""
    history, seen = History(source, span), dict[str, str]()
    job.expect(len(history.commits))
    for index, commit in enumerate(history.commits):
        if len(job.ids) == limit:
            job.note(f"Stopped at --limit {limit}. Older commits not looked at: {len(history.commits) - index}.")
            break
        try:
            prompt = history.prompt(commit)
            before, after = _trees(source, commit)
            change = [(path, repr(before.get(path)), repr(after.get(path))) for path in changed_paths(before, after)]
            if (first := seen.setdefault(digest_of(ascii(change)), commit.id)) != commit.id:
                raise UnfitError(f"it makes the same change as a newer commit: {first}")
            yield NewTask(commit.id, _files(commit, prompt, before, after, setup or Setup(), job), commit.id)
        except UnfitError as reason:
            job.drop(commit.id, str(reason))
    if not job.ids:
        raise InputError("\n".join([f"{source}: no commit in {span} makes a task.", *summary(job.dropped)]))


def _trees(source: Path, commit: Commit) -> tuple[Tree, Tree]:
    try:
        return without_credentials(tree_at(source, commit.parents[0])), without_credentials(
            tree_at(source, commit.name)
        )
    except InputError as error:
        raise UnfitError(f"its files cannot be read: {error}") from None


def _files(commit: Commit, prompt: str, before: Tree, after: Tree, setup: Setup, job: Import) -> Tree:
    changed = changed_paths(before, after)
    written = {path: after[path] for path in changed if after.get(path, FOLDER) != FOLDER}
    hidden = {path: entry for path, entry in written.items() if is_hidden(path)}
    solution = {path: entry for path, entry in written.items() if path not in hidden}
    laid = overlay(before, written)  # What gave way to a file or folder of its name needs no deleting.
    deleted = [path for path in changed if path not in after and laid.get(path, FOLDER) != FOLDER]
    table: dict[str, Any] = {
        "description": f"{commit.name}: {prompt.splitlines()[0]}",
        "base": job.share(before),
        "visible": ["*"],  # The commit's author saw all of it too, a test that is only moved included.
        "environment": environment_of(setup, before, list(hidden)),
        "graders": [grader_of(setup, after, list(hidden), list(filter(is_hidden, deleted)))],
    }
    files = {"prompt.md": text_file(f"{prompt}\n"), **under("hidden", hidden), **under("solution", solution)}
    if patch := b"".join(patch_of(before, after, (path for path in deleted if not is_hidden(path)))):
        table["reference"], files[_DELETIONS] = {"patch": _DELETIONS}, file_of(patch)
    if names := unnamed(prompt, before, solution, hidden):
        files[GUESSES] = text_file("".join(f"{name}\n" for name in names))
    return files | {"task.toml": task_file(table)}
