"""Folders that were meant as tasks, and that no format would take for one. None may be passed over in silence."""

import os
import re
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from trialbox.core.documents import read_document
from trialbox.core.errors import InputError, nearest
from trialbox.core.text_files import read_head

TASK_FILES = ("task.toml", "task.json", "task.yaml", "task.yml")
_PROMPTS = ("prompt.md", "instruction.md")
_TREE = "requirements.yaml"
_PARTS = {"workspace", "hidden", "solution", "environment"}


def _meant(name: str) -> str | None:
    """In another case, with a letter wrong, or with the ending that an editor adds or repeats."""
    plain = re.sub(r"(\.\w+)(\.txt|\1)$", r"\1", name.lower().strip())
    return next(iter(get_close_matches(plain, (*TASK_FILES, *_PROMPTS, _TREE), 1, 0.85)), None)


def slip_in(folder: Path) -> str | None:
    """What to mend, if it has two signs of a task, or a prompt and nothing else."""
    names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    meant = {name: right for name in names if name[0] in "tTpPiIrR" and (right := _meant(name))}
    if not (kinds := {right.partition(".")[0] for right in meant.values()}):
        return None
    has_checks = any(any(folder.glob(f"tests/{name}")) for name in ("test.sh", "*.spec.*"))
    signs = len(kinds) + len(_PARTS.intersection(map(str.lower, names))) + has_checks
    if signs < 2 and names not in ([_PROMPTS[0]], [_PROMPTS[1]]):
        return None
    for name, right in meant.items():
        if right not in names:
            return f"{folder / name}: a task has no file of this name. Did you mean {right!r}?"
    return None if kinds == {"requirements"} else f"{folder}: it looks like a task, but has no task.toml. Add one."


def refuse_other_syntax(file: Path) -> None:
    if file.suffix.lower() in (".json", ".toml") and file.is_file() and b"task_id" in read_head(file):
        keys: set[str] = set()
        with suppress(InputError):
            keys = set(read_document(file))
        if "task_id" in keys and keys & {"requirements", "success_criteria"}:
            raise InputError(f"{file}: a one-file task must be YAML. Save it as {file.stem}.yaml.")


def refuse_misspelt(folder: Path, names: tuple[str, ...]) -> None:
    absent = [name for name in names if not (folder / name).exists()]
    for other in (item for item in folder.iterdir() if item.is_dir() and item.name not in names):
        if hint := nearest(other.name.lower(), absent, 0.8):
            raise InputError(f"{other}: a task does not use a folder of this name. {hint}")
        if all(any(os.path.isfile(other / name) for name in kind) for kind in (TASK_FILES, _PROMPTS)):
            raise InputError(f"{other} is a task inside a task, and would never run. Move it beside {folder.name}.")
