"""Reads a grader's cases, from its table or from a hidden file."""

import posixpath
from collections.abc import Sequence
from functools import partial
from typing import Any

from trialbox.core.documents import parse_json, validate
from trialbox.core.errors import InputError, check_each, nearest
from trialbox.core.task import Task
from trialbox.core.text_files import decode, require_size
from trialbox.graders.cases.case import Call, Launch

Placed = tuple[str, Any]
"""Where a case stands, for messages, and its data."""


def from_file(task: Task, name: str) -> list[Placed]:
    path = posixpath.normpath(name).removeprefix("hidden/")
    entry, place = task.hidden.get(path), f"hidden/{path}"
    if not entry or entry.kind != "file":
        hint = nearest(path, task.hidden) or "Cases belong there, where no agent sees them."
        raise InputError(f"file: there is no file {place}. {hint}")
    if any(other.identity == entry.identity for other in task.workspace.values()) and entry.size:
        raise InputError(f"{place}: the workspace has a copy of it, which shows the agent the answers. Remove that.")
    require_size(entry.size, place)
    text = decode(entry.read(), place)
    if path.lower().endswith((".jsonl", ".ndjson")):
        lines = [(f"{place}, line {number}", line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        return check_each(lambda one: (one[0], parse_json(one[1], one[0], "Put one whole case on each line.")), lines)
    if not path.lower().endswith(".json"):
        raise InputError(f"{place}: unknown kind of file. Its name must end in .json or .jsonl.")
    data = parse_json(text, place, "Give one list of cases, or name a file with a case on each line .jsonl.")
    if not isinstance(data, list):
        raise InputError(f"{place}: expected a list of cases at the top level.")
    return [(f"{place}, case {number}", case) for number, case in enumerate(data, 1)]


def by_name(items: Sequence[Placed], function: str | None) -> dict[str, Call | Launch]:
    """A case with no name is known by its number."""
    if not items:
        raise InputError("there are no cases. Give at least one.")
    cases: dict[str, Call | Launch] = {}
    for number, case in enumerate(check_each(partial(_case, function), items), 1):
        name = case.name or f"case {number}"
        if cases.setdefault(name, case) is not case:
            raise InputError(f"{items[number - 1][0]}: another case is named {name!r}. Give each its own name.")
    return cases


def _case(function: str | None, item: Placed) -> Call | Launch:
    place, data = item
    if not isinstance(data, dict):
        raise InputError(f"{place}: expected keys and values.")
    return validate(Call, {"function": function} | data, place) if function else validate(Launch, data, place)
