"""What pydantic found wrong, in the terms of the file that was written."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from trialbox.core.errors import nearest, suggest

_CHOICE = re.compile(r"int|str|float|bool|constrained-\w+|.*\[.*,.*\]")
"""How pydantic names each form that a key may take."""


def explain(model: type[BaseModel], error: ValidationError) -> Iterator[str]:
    """A line for each mistake. A misspelt key is one mistake, though it is both unknown and missing."""
    problems = error.errors()
    hints = {
        problem["loc"]: suggest(str(problem["loc"][-1]), _keys_beside(model, problem["loc"]))
        for problem in problems
        if problem["type"] in ("extra_forbidden", "invalid_key")
    }
    forms: dict[str, list[str]] = {}
    for problem in problems:
        place = problem["loc"]
        key = ".".join(map(str, place))
        if place in hints:
            yield f"unknown key {key!r}. {hints[place]}"
        elif problem["type"] == "missing":
            if not any(other[:-1] == place[:-1] and repr(place[-1]) in hint for other, hint in hints.items()):
                yield f"the key {key!r} is missing. Add it."
        elif len(place) > 1 and _CHOICE.fullmatch(str(place[-1])):
            forms.setdefault(key := ".".join(map(str, place[:-1])), []).append(_complaint(problem, key))
        elif not (problem["type"] == "too_short" and problem["input"]):  # Else its items are wrong, and are listed.
            yield f"{key}: {_complaint(problem, key)}" if key else _complaint(problem, key)
    yield from (f"{key}: {' Or: '.join(complaints)}" for key, complaints in forms.items())


def _complaint(problem: ErrorDetails, key: str) -> str:
    given, message = problem["input"], problem["msg"].removeprefix("Value error, ")
    match problem["type"]:
        case "tuple_type":
            form = f"[[{key}]]" if isinstance(given, dict) else f'{problem["loc"][-1]} = ["...", "..."]'
            return f"must be a list, as in {form}."
        case "string_type" | "int_type" | "float_type" | "bool_type" if given is None:
            return "has no value. Give one, or remove the key."
        case "string_pattern_mismatch" if not given.strip():
            return "must not be empty."
        case "model_type" | "dict_type":
            return "must be a table of keys and values."
        case "string_type" if not isinstance(given, dict | list):
            return "must be text. Put it in quotes."
        case "int_type" | "float_type" if isinstance(given, str):
            return "must be a number, without quotes, units or a leading zero."
        case "bool_type":
            return "must be true or false, without quotes."
        case "literal_error":
            choices = message.split("'")[1::2]
            return f"{message}. {nearest(str(given), choices)}".rstrip()
    return f"{message}."


def _keys_beside(model: type[BaseModel], place: Sequence[int | str]) -> list[str]:
    for step in place[:-1]:
        if isinstance(step, str) and step in model.model_fields:
            model = next(_models_in(model.model_fields[step].annotation), model)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    for argument in get_args(annotation):
        yield from _models_in(argument)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
