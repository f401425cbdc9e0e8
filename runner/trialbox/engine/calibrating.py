"""Sets a run's judged verdicts beside a file of labels."""

import csv
import io
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from trialbox.core.documents import parse_json, read_text, validate
from trialbox.core.errors import InputError, check_each, suggest
from trialbox.core.grading import Grade
from trialbox.core.results import TrialResult

_WORDS = {"pass": True, "passed": True, "fail": False, "failed": False}


class _Row(BaseModel):
    """Further columns, such as notes, are the user's own."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    task: str
    label: Annotated[bool, BeforeValidator(lambda word: _WORDS.get(str(word).lower(), word))]
    agent: str | None = None
    model: str | None = None
    repeat: int | None = None
    grader: int | None = None


@dataclass(frozen=True)
class Pair:
    result: TrialResult
    grade: Grade
    label: bool


def _composed(text: str) -> str:
    """macOS names folders with their accents apart."""
    return unicodedata.normalize("NFC", text)


def _rows(path: Path) -> Iterator[tuple[int, Any]]:
    text = _composed(read_text(path))
    if path.suffix.lower() == ".jsonl":
        lines = (item for item in enumerate(text.split("\n"), 1) if item[1].strip())
        yield from check_each(lambda item: (item[0], parse_json(item[1], f"{path}, line {item[0]}")), lines)
        return
    if path.suffix.lower() not in (".csv", ".tsv"):
        raise InputError(f"{path}: unknown kind of file. Its name must end in .csv, .tsv or .jsonl.")
    heading = text.lstrip().partition("\n")[0]
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=heading.count), skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader if "".join(cells).strip())
    names = [name.lower() for name in next(rows, (0, []))[1]]
    if names and not {"task", "label"} <= {*names}:
        raise InputError(f"{path}: its first row must name the columns, with task and label. It has {names[0][:60]!r}.")
    if repeated := next((name for name in _Row.model_fields if names.count(name) > 1), None):
        raise InputError(f"{path}: the column {repeated!r} is given twice. Keep one.")
    for number, cells in rows:
        yield number, {name: cell for name, cell in zip(names, cells, strict=False) if cell}


def paired(results: Sequence[TrialResult], path: Path) -> list[Pair]:
    """Every label must name exactly one judged grade, and no grade may have two."""
    judged: dict[str, list[tuple[TrialResult, int, Grade]]] = {}
    for result in results:
        judged.setdefault(_composed(result.task), []).extend(
            (result, n, grade) for n, grade in enumerate(result.grades, 1) if grade.kind == "llm"
        )
    if not any(judged.values()):
        raise InputError("no trial of this run has a grade from the llm grader.")
    lines: dict[tuple[str, int], int] = {}

    def pair(numbered: tuple[int, Any]) -> Pair:
        where = f"{path}, line {numbered[0]}"
        row = validate(_Row, numbered[1], where)
        if row.task not in judged:
            raise InputError(f"{where}: the run has no task {row.task!r}. {suggest(row.task, judged)}")
        wanted = row.model_dump(include={"agent", "model", "repeat"}, exclude_none=True).items()
        found = [
            item
            for item in judged[row.task]
            if all(_composed(str(getattr(item[0], key))) == str(value) for key, value in wanted)
            and row.grader in (None, item[1])
        ]
        if len(found) != 1:
            fix = (
                "Tell them apart by agent, model, repeat or grader."
                if found
                else "Check its agent, and that it had no fault."
            )
            raise InputError(f"{where}: it fits {len(found)} judged grades. {fix}")
        [(result, grader, grade)] = found
        if (first := lines.setdefault((result.folder, grader), numbered[0])) != numbered[0]:
            raise InputError(f"{where}: line {first} labels the same trial. Keep one.")
        return Pair(result, grade, row.label)

    try:
        pairs = check_each(pair, _rows(path))
    except csv.Error as error:
        raise InputError(f"{path}: {error}.") from None
    if not pairs:
        raise InputError(f"{path}: it has no labels. Give the columns task, agent and label.")
    return pairs
