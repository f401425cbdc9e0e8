"""What to grade at each path that the agent changed."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath

from trialbox.core import runner_names as names
from trialbox.core.task import Task
from trialbox.core.tree import Entry, Tree, overlay, parents
from trialbox.graders.protect.imports import CODE, imported_by
from trialbox.graders.protect.named import Named
from trialbox.graders.protect.package_json import with_original_runner
from trialbox.graders.protect.rust import with_original_tests
from trialbox.graders.protect.sections import FORMATS, with_original_settings
from trialbox.graders.protect.shadows import Shadows
from trialbox.graders.protect.text import text_of


class Rules:
    def __init__(self, task: Task, submission: Tree, command: str, test_ids: Sequence[str]) -> None:
        self._task, self._submission, self._solution = task, submission, task.solution or {}
        self._command, self._test_ids = command, test_ids

    def trusted(self, path: str) -> Entry | None:
        before, after = self._task.workspace.get(path), self._submission.get(path)
        name = path.rpartition("/")[2]
        if self._is_protected(path, before, after):
            return before
        if name in FORMATS:
            return with_original_settings(name, before, after, self._solution.get(path))
        if name == "package.json":
            return with_original_runner(before, after, self._solution.get(path))
        return with_original_tests(before, after) if name.endswith(".rs") else after

    def _is_protected(self, path: str, before: Entry | None, after: Entry | None) -> bool:
        in_test_folder = f"{path}/".startswith(self._test_folders)
        if names.HOOK.search(path) or (path.endswith(".pth") and "\0" not in (text_of(after or before) or "\0")):
            return True
        if names.TEST_FILE.search(path):  # A new `t_test.py` that the solution imports is no test.
            return bool(before) or in_test_folder or not self._is_imported(path)
        if path in self._solution and self._solution[path] != before:
            return False
        if in_test_folder:
            return True
        if all(entry.kind == "dir" for entry in (before, after) if entry):
            return False
        is_vendored = path.startswith("vendor/") and "vendor/modules.txt" in self._task.workspace
        if is_vendored or names.BUILD_HOOK.search(path):
            return not self._is_asked_for(path)
        if not before:
            return self._would_run(path) or self._shadows.covers(path, after) or self._is_script(path)
        is_test = names.OTHER_TEST_FILE.search(path) or names.TEST_DATA.search(path) or path in self._named.set_up
        # `pytest checks.py` names a file of the task's. Only a reference can tell that from the work.
        is_named = bool(self._solution) and path in self._named.by_command and not self._is_the_program(path)
        return bool(is_test) or is_named or path in self._hold_tests or self._is_script(path)

    def _is_the_program(self, path: str) -> bool:
        """The prompt may ask for a change to it, though the reference made its own elsewhere."""
        name = path.rpartition("/")[2]
        return name in self._task.prompt and not re.search(
            "check|test|spec|verif|valid|grade|bench|judge", path, re.IGNORECASE
        )

    def _is_asked_for(self, path: str) -> bool:
        """With no reference to say so, the prompt may."""
        return not self._solution and path.rpartition("/")[2] in self._task.prompt

    def _is_script(self, path: str) -> bool:
        """One that the command goes through. make prefers a GNUmakefile, so a new one counts."""
        is_there = path in self._task.workspace or path.endswith("akefile")
        is_script = is_there and names.SCRIPT.search(path) and path in self._named.reached
        return bool(is_script) and not self._is_asked_for(path)

    def _would_run(self, path: str) -> bool:
        by_unittest = names.RUN_BY_UNITTEST.search(path) and "unittest" in self._named.reached
        return bool(by_unittest or names.RUN_AS_TEST.search(path)) and not self._is_imported(path)

    def _is_imported(self, path: str) -> bool:
        return not path.endswith((".go", ".rs")) and PurePosixPath(path).stem in self._imported

    @cached_property
    def _own(self) -> Tree:
        return overlay(self._task.workspace, self._task.hidden)

    @cached_property
    def _named(self) -> Named:
        return Named(self._own, self._command)

    @cached_property
    def _shadows(self) -> Shadows:
        installed = ("src", "lib") * self._task.environment.lock
        return Shadows(self._task, self._own, {*self._named.import_roots, *installed})

    @cached_property
    def _hold_tests(self) -> set[str]:
        files = (name.partition("::") for name in self._test_ids)
        return {path for path, _, test in files if not path.endswith(".py") or re.match(r"(?i)test|\w+::", test)}

    @cached_property
    def _test_folders(self) -> tuple[str, ...]:
        named = tuple(
            path for path, entry in self._own.items() if entry.kind == "dir" and names.TEST_FOLDER.search(path)
        )
        inside = (path for path in self._own if path.startswith(named))
        tests = (path for path in inside if names.TEST_FILE.search(path) or names.RUN_AS_TEST.search(path))
        folders = {folder for path in tests for folder in parents(path) if names.TEST_FOLDER.search(folder)}
        return tuple(f"{folder}/" for folder in folders)

    @cached_property
    def _imported(self) -> set[str]:
        """Every name in an import of the code that the agent wrote, tests aside."""
        return {
            name
            for path, entry in self._submission.items()
            if CODE.search(path) and entry != self._task.workspace.get(path) and not path.startswith(self._test_folders)
            if not names.TEST_FILE.search(path) and not names.HOOK.search(path)
            for name in imported_by(path, entry)
        }
