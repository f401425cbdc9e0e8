"""Writes what an importer yields as task folders."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from trialbox import registry
from trialbox.core.errors import InputError

Importer = Callable[[Path], Mapping[str, Mapping[str, str]]]
"""A source to the text of each file of each task, by task id and path."""


def import_tasks(kind: str, source: Path, out: Path) -> int:
    """All the tasks are written, or none."""
    importer: Importer = registry.load("importers", kind)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} already exists. Choose a new folder for --out.")
    tasks = importer(source)
    try:
        for task_id, files in tasks.items():
            for name, text in files.items():
                path = out / task_id / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8", newline="\n")
    except BaseException:
        shutil.rmtree(out, ignore_errors=True)
        raise
    return len(tasks)
