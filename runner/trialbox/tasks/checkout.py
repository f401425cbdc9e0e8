"""The user's repository as agents get it. It is only ever read."""

import logging
import os
import tempfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from trialbox.core.errors import InputError
from trialbox.core.repository import Repository
from trialbox.core.runs import META
from trialbox.core.tree import Tree, overlay, parents, read_entry
from trialbox.settings import Settings
from trialbox.tasks.credentials import holds_keys, without_credentials
from trialbox.tasks.gitrepo import commit_named, git, tree_at
from trialbox.tasks.one_file_keys import YAML, is_surely_a_task


class Checkout:
    """Read once for all of a run's tasks. With `pinned`, it is the one that an earlier run had."""

    def __init__(self, settings: Settings | None, pinned: Repository | None, private: Sequence[Path]) -> None:
        self._settings, self._pinned, self._private = settings, pinned, private

    @cached_property
    def repository(self) -> Repository:
        if self._pinned:
            return self._pinned
        if not (settings := self._settings) or not settings.repo:
            raise InputError("a one-file task needs a repository. Add --repo DIR, or set BENCH_REPO_PATH.")
        if not (folder := settings.repo.resolve()).is_dir():
            raise InputError(f"the repository {settings.repo} is not a folder. Give --repo the path of a local clone.")
        commit = _commit(folder, settings.commit)
        private = (
            path.resolve() for path in (*self._private, settings.config, settings.out, settings.cache_dir) if path
        )
        inside = {path.relative_to(folder).as_posix() for path in private if folder in path.parents}
        if commit and not settings.commit and (edited := _uncommitted(folder, commit, inside)):
            names = ", ".join(map(repr, edited[:3])) + f" and {len(edited) - 3} more" * (len(edited) > 3)
            logging.getLogger(__name__).warning(
                "Agents get commit %.10s, without what is uncommitted: %s.", commit, names
            )
        return Repository(
            path=str(folder),
            commit=commit,
            left_out=tuple(sorted(inside)),
            test_cmd=settings.test_cmd,
            time_budget_min=settings.time_budget_min,
            new_dependencies=settings.allow_new_dependencies,
        )

    @cached_property
    def tree(self) -> Tree:
        folder, commit = Path(self.repository.path), self.repository.commit
        paths: Iterable[str] = (whole := _committed(folder, commit)) if commit else _untracked(folder)
        shown = _shown(paths, self.repository.left_out)
        tree = {path: whole[path] if commit else read_entry(str(folder / path)) for path in shown}
        tasks = {path for path in tree if YAML.search(path) and is_surely_a_task(tree[path].read())}
        return overlay(without_credentials({path: entry for path, entry in tree.items() if path not in tasks}))


def _commit(folder: Path, asked: str | None) -> str | None:
    if asked:
        return commit_named(folder, asked)
    try:
        is_tracked = git(folder, "rev-parse", "--revs-only", "HEAD") and git(folder, "ls-tree", "HEAD")
    except InputError as error:
        if "not a git repository (or any" in str(error):
            return None
        raise
    return commit_named(folder, "HEAD") if is_tracked else None


def _committed(folder: Path, commit: str) -> Tree:
    """The folder may be one package of a larger repository."""
    prefix = os.fsdecode(git(folder, "rev-parse", "--show-prefix")).removesuffix("\n")
    return {path[len(prefix) :]: entry for path, entry in tree_at(folder, commit).items() if path.startswith(prefix)}


def _listed(folder: Path, *arguments: str) -> list[str]:
    return [os.fsdecode(name) for name in git(folder, *arguments).split(b"\0")[:-1]]


def _untracked(folder: Path) -> list[str]:
    """git knows best what .gitignore means, so it is lent an empty repository that lies elsewhere."""
    with tempfile.TemporaryDirectory() as empty:
        git(Path(empty), "init", "--quiet", "--bare")
        always = (f"--exclude={name}/" for name in ("node_modules", ".venv", "__pycache__"))
        where = f"--git-dir={empty}", "--work-tree=."
        names = _listed(folder, *where, "ls-files", "-z", "--others", "--exclude-standard", *always)
    return [name.rstrip("/") for name in names]


def _shown(paths: Iterable[str], left_out: Iterable[str]) -> list[str]:
    paths = sorted(paths)
    hidden = {*left_out, *(path.removesuffix(f"/{META}") for path in paths if path.endswith(f"/{META}"))}
    return [path for path in paths if hidden.isdisjoint((path, *parents(path))) and not holds_keys(path)]


def _uncommitted(folder: Path, commit: str, left_out: Iterable[str]) -> list[str]:
    if git(folder, "rev-parse", "--is-inside-work-tree").strip() != b"true":
        return []
    tree = _committed(folder, commit)
    # It lists files that were only touched, too.
    touched = _listed(folder, "diff-index", "-z", "--name-only", "--relative", "--ignore-submodules", commit, "--")
    edited = (
        path
        for path in touched
        if not os.path.lexists(folder / path) or read_entry(str(folder / path)) != tree.get(path)
    )
    return _shown([*edited, *_listed(folder, "ls-files", "-z", "--others", "--exclude-standard")], left_out)
