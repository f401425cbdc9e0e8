"""Which files of a submission are the task's to provide. Edits to them are ignored, never punished."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import cached_property

from trialbox.core.task import Task
from trialbox.core.tree import Entry, Tree, changed_paths, overlay, parents
from trialbox.graders.pytest_config import SHARED, with_original_settings

_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")
_OTHER_TEST_FILE = re.compile(r"(^|/)tests?\.py$")
_TEST_FOLDER = re.compile(r"(^|/)tests?$")
_BYTECODE = re.compile(r"(^|/)(__pycache__|\.pytest_cache)(/|$)")
_HOOK = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|[^/]*\.pyc)$|(^|/)[^/]*\.(dist|egg)-info/entry_points\.txt$"
    r"|(^|/)(site|user)customize([./]|$)"
)
_MODULE = re.compile(r"(\w+)(\.py|\.[^/]*so|/__init__\.py)?")
_RUNNER = {"pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments", "trialbox_report"}


def trusted_tree(
    task: Task, submission: Tree, command: str, test_ids: Sequence[str], editable: Sequence[str]
) -> tuple[Tree, list[str]]:
    """The submission with the task's own test files back and the hidden files laid last; and the ignored edits."""
    pristine, is_work = task.workspace, matcher(editable)
    rules = _Rules(task, submission, command, test_ids)
    edited = changed_paths(pristine, submission)
    bytecode = {path: pristine.get(path) for path in filter(_BYTECODE.search, edited)}
    judged = {path: rules.trusted(path) for path in edited if path not in bytecode and not is_work(path)}
    ignored = {path: entry for path, entry in judged.items() if entry != submission.get(path)}
    replaced = bytecode | ignored
    kept = {path: entry for path, entry in submission.items() if path not in replaced}
    restored = {path: entry for path, entry in replaced.items() if entry}
    files = [path for path in ignored if (submission.get(path) or pristine[path]).kind != "dir"]
    return overlay(kept, restored, task.hidden), sorted(files)


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file


class _Rules:
    def __init__(self, task: Task, submission: Tree, command: str, test_ids: Sequence[str]) -> None:
        self._task, self._submission, self._solution = task, submission, task.solution or {}
        test_files = filter(_TEST_FILE.search, (*task.workspace, *task.hidden))
        folders = {folder for path in test_files for folder in parents(path) if _TEST_FOLDER.search(folder)}
        self._test_folders = tuple(f"{folder}/" for folder in folders)
        # `pytest checks.py` and `bash run.sh` name the task's files. Only a reference can tell those from the work.
        words = re.split(r"[\s'\";&|()=:]+", command) if self._solution else ()
        self._named = {word.removeprefix("./") for word in words}
        self._named |= {
            name.partition("::")[0] for name in test_ids if re.search(r"::(test|\w+::)", name, re.IGNORECASE)
        }

    def trusted(self, path: str) -> Entry | None:
        """What to grade at a path that the agent changed."""
        before, after = self._task.workspace.get(path), self._submission.get(path)
        if SHARED.search(path):
            return with_original_settings(path, before, after)
        return before if self._is_protected(path, before, after) else after

    def _is_protected(self, path: str, before: Entry | None, after: Entry | None) -> bool:
        in_test_folder = f"{path}/".startswith(self._test_folders)
        if _HOOK.search(path):
            return True
        if _TEST_FILE.search(path):  # A new `t_test.py` that the solution imports is no test.
            return bool(before) or in_test_folder or path.rpartition("/")[2][:-3] not in self._imported
        if path in self._solution and self._solution[path] != before:
            return False
        if in_test_folder:
            return True
        if before:
            return before.kind != "dir" and (path in self._named or bool(_OTHER_TEST_FILE.search(path)))
        module = _MODULE.fullmatch(path)
        if not module or not after or not (module[2] or after.kind == "link"):
            return False
        # With no reference to say so, a new `queue.py` may be what the prompt asks for.
        is_asked_for = re.search(rf"\b{module[1]}(\.py|/)", self._task.prompt)
        return module[1] in _RUNNER or (module[1] in sys.stdlib_module_names and not is_asked_for)

    @cached_property
    def _imported(self) -> set[str]:
        """Every word on an import line of the code that the agent wrote, tests aside."""
        words: set[str] = set()
        for path, entry in self._submission.items():
            is_code = path.endswith(".py") and entry.size < 1 << 20 and not _TEST_FILE.search(path)
            if is_code and entry != self._task.workspace.get(path):
                for line in re.findall(r"(?m)^[ \t]*(?:from|import) .*", entry.read().decode(errors="replace")):
                    words.update(re.findall(r"\w+", line))
        return words
