"""Which files of a submission are the task's to provide. Edits to them are ignored, never punished."""

import configparser
import re
import sys
import tomllib
from collections.abc import Callable, Sequence

from trialbox.core.task import Task
from trialbox.core.tree import Entry, Tree, overlay, parents

_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")
_TEST_FOLDER = re.compile(r"(^|/)tests?$")
_BYTECODE = re.compile(r"(^|/)(__pycache__|\.pytest_cache)(/|$)")
_HOOK = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|[^/]*\.pyc)$|(^|/)[^/]*\.(dist|egg)-info/entry_points\.txt$"
    r"|(^|/)(site|user)customize([./]|$)"
)
_SHARED_CONFIG = re.compile(r"(^|/)(pyproject\.toml|setup\.cfg|tox\.ini)$")
_MODULE = re.compile(r"(\w+)(\.py|\.[^/]*so|/__init__\.py)?")
_RUNNER = {"pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments", "trialbox_report"}


def trusted_tree(task: Task, submission: Tree, command: str, editable: Sequence[str]) -> tuple[Tree, list[str]]:
    """The submission with the task's own test files back and the hidden files laid last; and the ignored edits."""
    pristine = task.workspace
    edited = [path for path in {*pristine, *submission} if pristine.get(path) != submission.get(path)]
    is_protected, is_work = _rules(task, submission, command), _matcher(editable)
    bytecode = set(filter(_BYTECODE.search, edited))
    ignored = {path for path in edited if path not in bytecode and is_protected(path) and not is_work(path)}
    dropped = bytecode | ignored
    kept = {path: entry for path, entry in submission.items() if path not in dropped}
    restored = {path: pristine[path] for path in dropped if path in pristine}
    files = [path for path in ignored if (submission.get(path) or pristine[path]).kind != "dir"]
    return overlay(kept, restored, task.hidden), sorted(files)


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file


def _rules(task: Task, submission: Tree, command: str) -> Callable[[str], bool]:
    pristine, solution = task.workspace, task.solution or {}
    test_files = filter(_TEST_FILE.search, (*pristine, *task.hidden))
    test_folders = {folder for path in test_files for folder in parents(path) if _TEST_FOLDER.search(folder)}
    # `pytest checks.py` and `bash run.sh` name the task's files. Only a reference can tell those from the work.
    named = {word.removeprefix("./") for word in re.split(r"[\s'\";&|()=:]+", command)} if solution else set()

    def is_protected(path: str) -> bool:
        before, after = pristine.get(path), submission.get(path)
        if _TEST_FILE.search(path) or _HOOK.search(path):
            return True
        if _SHARED_CONFIG.search(path):
            return _pytest_settings(path, before) != _pytest_settings(path, after)
        if path in solution and solution[path] != before:
            return False
        if not test_folders.isdisjoint((path, *parents(path))):
            return True
        if before:
            return path in named and before.kind != "dir"
        module = _MODULE.fullmatch(path)
        if not module or not after or not (module[2] or after.kind == "link"):
            return False
        # With no reference to say so, a new `queue.py` may be what the prompt asks for.
        is_standard = module[1] in sys.stdlib_module_names and not re.search(rf"\b{module[1]}(\.py|/)", task.prompt)
        return module[1] in _RUNNER or is_standard

    return is_protected


def _pytest_settings(path: str, entry: Entry | None) -> object:
    """pytest's part of a file that other tools share. One that cannot be read equals nothing."""
    if entry is None:
        return None
    if entry.kind != "file" or entry.size > 1 << 20:
        return object()
    try:
        text = entry.read().decode()
        if path.endswith(".toml"):
            return tomllib.loads(text).get("tool", {}).get("pytest")
        parser = configparser.RawConfigParser()
        parser.read_string(text)
        return {name: dict(parser[name]) for name in parser if "pytest" in name} or None
    except (ValueError, AttributeError, RecursionError, configparser.Error):
        return object()
