"""Which changed files are the agent's work, and which were left by the tools that it used."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from trialbox.core.task import Task
from trialbox.core.tree import FOLDER, Tree, changed_paths, parents
from trialbox.graders.protect import matcher
from trialbox.graders.reading import text_at
from trialbox.graders.verdict import UnmetError

_CACHES = """
.git __pycache__/ *.pyc .pytest_cache/ .mypy_cache/ .ruff_cache/ .hypothesis/ .tox/ .nox/ .coverage .coverage.*
*.egg-info/ .ipynb_checkpoints/ .eslintcache *.tsbuildinfo .nyc_output/ .DS_Store .claude/settings.local.json
**/node_modules/.cache/ **/node_modules/.vite/ **/node_modules/.vite-temp/ **/node_modules/.package-lock.json
"""
_UNLESS_THE_TASKS = """
.venv/ venv/ node_modules/ .cache/ htmlcov/ **/build/lib/ **/build/bdist.*/ **/target/debug/ **/target/release/
**/target/tmp/ **/target/CACHEDIR.TAG **/target/.rustc_info.json **/target/.rustdoc_fingerprint.json nohup.out *.swp
package-lock.json pnpm-lock.yaml yarn.lock Cargo.lock go.sum uv.lock poetry.lock
.claude/ .codex/ .opencode/ .gemini/ .kimi/ .qwen/ .aider* .arc/
"""


def changed_files(task: Task, submission: Tree) -> list[str]:
    """Files and links, whether new, changed or deleted."""
    paths = changed_paths(task.workspace, submission)
    return [path for path in paths if any(tree.get(path, FOLDER) != FOLDER for tree in (task.workspace, submission))]


def gitignored(task: Task) -> list[str]:
    """The usable patterns of the task's own top-level .gitignore, whatever the agent has done to it."""
    patterns = []
    with suppress(UnmetError):
        for line in text_at(task.workspace, ".gitignore").split("\n"):
            with suppress(ValueError):
                matcher([line])
                patterns.append(line)
    return patterns


class ByProducts:
    def __init__(self, task: Task, more: Sequence[str] = ()) -> None:
        self._is_cache = cache(matcher(_CACHES.split()))
        self._is_left = cache(matcher([*_UNLESS_THE_TASKS.split(), *more]))
        self._own = {*task.workspace, *(task.solution or ())}

    def root(self, path: str) -> str | None:
        """The outermost folder, or else the file itself, that makes a path a by-product."""
        for name in (*(f"{folder}/" for folder in reversed(list(parents(path)))), path):
            if self._is_cache(name):
                return name.rstrip("/")
            if self._is_left(name):
                if name.rstrip("/") not in self._own:
                    return name.rstrip("/")
                return path if self._is_cache(path) else None
        return None
