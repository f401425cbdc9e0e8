"""The native format: task.toml, prompt.md, workspace/, hidden/ and solution/."""

import os
from pathlib import Path

from trialbox.core.documents import read_document, read_text
from trialbox.core.errors import InputError, Problems
from trialbox.core.task import Task
from trialbox.core.tree import read_tree
from trialbox.tasks.assembling import (
    assemble,
    checked,
    refuse_links,
)
from trialbox.tasks.slips import TASK_FILES, refuse_misspelt, slip_in

_TREES = ("workspace", "hidden", "solution")


class NativeFormat:
    def claims(self, folder: Path) -> bool:
        names = set(os.listdir(folder))
        if "instruction.md" in names and "prompt.md" not in names:
            return False
        return not names.isdisjoint(TASK_FILES) or ("prompt.md" in names and not names.isdisjoint(_TREES))

    def load(self, folder: Path, task_id: str) -> Task:
        found = [folder / name for name in TASK_FILES if (folder / name).exists()]
        if not found and (slip := slip_in(folder)):
            raise InputError(slip)
        if len(found) != 1:
            raise InputError(
                f"{folder}: a task needs exactly one of {', '.join(TASK_FILES[:3])}; this has {len(found)}."
            )
        path, problems = found[0], Problems()
        with problems:
            file = checked(read_document(path), path)
        with problems:
            refuse_links(folder, ("prompt.md", *_TREES))
            if not (prompt := read_text(folder / "prompt.md")).strip():
                raise InputError(f"{folder / 'prompt.md'}: it is empty. Write what the agent is to do.")
        with problems:
            refuse_misspelt(folder, _TREES)
        problems.raise_any()
        parts = [read_tree(folder / name) for name in _TREES]
        return assemble(path, file, prompt, parts, [folder / "hidden", folder / "solution"], task_id, "native")
