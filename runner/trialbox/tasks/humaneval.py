"""Imports HumanEval: JSON lines, gzipped if the name ends in .gz."""

import ast
import gzip
import json
import zlib
from pathlib import Path

from pydantic import BaseModel, Field

from trialbox.core.documents import validate
from trialbox.core.errors import InputError, check_each
from trialbox.core.tree import parents

_TASK = """[[graders]]
kind = "tests"
command = "pytest -q test_solution.py::test_solution"
time_limit = 60
"""
_PROMPT = """Complete the function `{name}` in `solution.py` so that it does what its docstring says.
Keep its name and parameters. The file now holds:

````python
{code}
````
"""
# A pass takes this test's own report, so an answer that exits early earns nothing.
_TEST = """{helpers}

from solution import {name}

{checks}


def test_solution():
    check({name})
"""


class Record(BaseModel):
    task_id: str = Field(pattern=r"^\w[\w. -]*(/\w[\w. -]*)*$")
    prompt: str
    canonical_solution: str
    test: str
    entry_point: str = Field(pattern=r"^[^\W\d]\w*$")


def convert(source: Path) -> dict[str, dict[str, str]]:
    try:
        with (gzip.open if source.suffix.lower() == ".gz" else open)(source, "rt", encoding="utf-8-sig") as file:
            lines = [(f"{source}, line {number}", line) for number, line in enumerate(file, 1) if line.strip()]
    except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{source}: {reason}. Give UTF-8 JSON lines, gzipped if the name ends in .gz.") from None
    if not lines:
        raise InputError(f"{source}: it holds no records.")
    if lines[0][1].strip() == "{" or lines[0][1].lstrip().startswith("["):
        raise InputError(f"{source}: this is one JSON document. Give JSON lines, with one record on each line.")
    converted = check_each(lambda item: _convert(*item), lines)
    ids = [task_id.casefold() for task_id, _ in converted]
    taken = {folder for task_id in ids for folder in parents(task_id)}
    for (place, _), task_id in zip(lines, ids, strict=True):
        if task_id in taken:
            raise InputError(f"{place}: task_id {task_id!r} clashes with another record's. Give each its own.")
        taken.add(task_id)
    return dict(converted)


def _convert(place: str, line: str) -> tuple[str, dict[str, str]]:
    try:
        data = json.loads(line)
    except ValueError as error:
        raise InputError(f"{place}: not JSON ({error}).") from None
    record = validate(Record, data, place)
    name, solution = record.entry_point, record.prompt + record.canonical_solution
    try:
        module = ast.parse(solution)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{place}: prompt and canonical_solution together are not Python ({error}).") from None
    # Some checks call helpers that the prompt defines. They get their own copies, which the answer cannot redefine.
    module.body = [node for node in module.body if getattr(node, "name", None) != name]
    return record.task_id, {
        "task.toml": _TASK,
        "prompt.md": _PROMPT.format(name=name, code=record.prompt.strip("\n")),
        "workspace/solution.py": record.prompt,
        "solution/solution.py": solution,
        "hidden/test_solution.py": _TEST.format(helpers=ast.unparse(module), name=name, checks=record.test.strip("\n")),
    }
