"""Which files make an ARC adapter, and where it starts."""

import os
from collections.abc import Container
from pathlib import Path

from trialbox.core.errors import InputError
from trialbox.core.runs import META
from trialbox.core.tree import FOLDER, Tree, is_dotenv

ENTRY_POINTS = {"main.py": "requirements.txt", "index.js": "package.json", "index.ts": "package.json"}
"""Each with the file that the platform wants beside it."""

_CLUTTER = """
.git .hg .svn __pycache__ __MACOSX .DS_Store Thumbs.db .idea .vscode node_modules .venv .tox .nox .cache .npm
.mypy_cache .pytest_cache .ruff_cache .hypothesis .ipynb_checkpoints .eslintcache .coverage agent-bundle.zip
"""
_ACCOUNTS = "last-run.txt .netrc _netrc .pypirc .git-credentials .envrc .ssh .aws .credentials.json settings.local.json"
_MARKS = (
    *(("pyvenv.cfg",), ("conda-meta",), ("CACHEDIR.TAG",), (META,), ("grade.json", "grader-1.log")),
    *(("task.toml", "prompt.md"), ("requirements.yaml", "tests"), ("requirements/requirements.yaml", "tests")),
)
"""What shows a folder of any name to be an environment, a cache, a run or a task."""


def is_secret(name: str) -> bool:
    if is_dotenv(name) or name.endswith(".env") or name.lower().startswith("account.txt"):
        return not name.endswith((".example", ".sample", ".template"))
    return name.lower() in _ACCOUNTS.split()


def is_left_out(item: os.DirEntry[str]) -> bool:
    """Of the zip. A trial of the folder does not see it either, so that the two are alike."""
    if is_secret(item.name) or item.name in _CLUTTER.split() or item.name.endswith((".pyc", ".egg-info")):
        return True
    if not item.is_dir() or entry_point(os.listdir(item)):
        return False
    return any(all(os.path.exists(os.path.join(item, name)) for name in marks) for marks in _MARKS)


def entry_point(names: Container[str], folder: str = "") -> str | None:
    """One that has its companion comes first."""
    found = [name for name in ENTRY_POINTS if folder + name in names]
    return min(found, key=lambda name: folder + ENTRY_POINTS[name] not in names, default=None)


def missing_files(names: Container[str], folder: str = "") -> list[str]:
    start = entry_point(names, folder) or "main.py"
    return [name for name in (start, ENTRY_POINTS[start]) if folder + name not in names]


def agent_root(tree: Tree, source: Path | str) -> str:
    """By the platform's rule the top, or else the one first-level folder with an adapter. It ends in its slash."""
    if not tree:
        raise InputError(f"{source}: Uploaded zip archive is empty.")
    folders = ["", *(f"{name}/" for name, entry in sorted(tree.items()) if entry == FOLDER and "/" not in name)]
    found = [folder for folder in folders if not missing_files(tree, folder)]
    found = found or [folder for folder in folders if entry_point(tree, folder)]
    if not found:
        raise incomplete(tree, source)
    if len(found) > 1 and found[0]:
        raise InputError(f"{source}: Uploaded zip contains multiple agent directories: {', '.join(found)}. Keep one.")
    return found[0]


def incomplete(tree: Tree, source: Path | str) -> InputError:
    missing = missing_files(tree)
    fix = " An empty requirements.txt will do." * (missing == ["requirements.txt"])
    return InputError(f"{source}: Uploaded zip must include {', '.join(missing)} at the archive root.{fix}")


def without_private(tree: Tree) -> Tree:
    """A stranger's zip stays as it is, but for what no sandbox may see and what the install replaces."""
    return {
        path: entry
        for path, entry in tree.items()
        if not any(is_secret(name) or name == ".git" for name in path.split("/"))
        and not (path.partition("/")[0] == "node_modules" and "package.json" in tree)
    }
