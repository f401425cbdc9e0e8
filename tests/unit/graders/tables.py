"""Grades by one table, loaded as a task's would be, with no sandbox."""

import json
import tempfile
from pathlib import Path

import pytest

from support import files
from trialbox import registry
from trialbox.core.errors import InputError
from trialbox.core.grading import Conduct, Evidence
from trialbox.core.tree import Entry, file_of, overlay
from trialbox.tasks.native import NativeFormat


def link(target):
    return Entry("link", identity=target)


def load(table, task=()):
    content = {"task.json": json.dumps({"graders": [table]}), "prompt.md": "Do it.", **dict(task)}
    return NativeFormat().load(Path(files.write(tempfile.mkdtemp(dir="."), content)), "task")


def grade(table, changes=(), task=(), **conduct):
    """A change of None deletes the file."""
    loaded, changes = load(table, task), dict(changes)
    written = {
        path: new if isinstance(new, Entry) else file_of(new if isinstance(new, bytes) else new.encode())
        for path, new in changes.items()
        if new is not None
    }
    submission = overlay({path: entry for path, entry in loaded.workspace.items() if path not in changes}, written)
    grader = registry.load("graders", table["kind"]).model_validate(loaded.graders[0])
    result = grader.grade(Evidence(loaded, submission, None, print, lambda: Conduct(**conduct)))
    assert (result.score, result.isolation) == (result.passed, "separated")
    assert len(result.model_dump_json()) < 2000
    return result


def failure(*arguments, **options):
    """The reason of a failed grade, and None for a pass."""
    result = grade(*arguments, **options)
    return None if result.passed else result.reason


def refusal(table, task=()):
    with pytest.raises(InputError) as caught:
        load(table, task)
    return str(caught.value)
