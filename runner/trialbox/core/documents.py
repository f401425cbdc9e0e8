"""Reads the TOML, JSON and YAML that people write, and says what is wrong with it."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from trialbox.core.errors import InputError, whole
from trialbox.core.text_files import MAX_TEXT_MB, pasted
from trialbox.core.text_files import read_text as read_text

Model = TypeVar("Model", bound=BaseModel)

MAX_DEPTH = 100
TOO_DEEP = f"it is nested too deeply, beyond {MAX_DEPTH} levels"
MAX_MB = {".toml": 16, ".json": MAX_TEXT_MB, ".yaml": 2, ".yml": 2}
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = rf"(?m)^[ \t\[]*+(?:{_KEY_PART}\.){{{MAX_DEPTH},}}+{_KEY_PART}[=\]]"
_TOML_HINTS = {
    "Cannot overwrite|Cannot declare": "A key or table is given twice. Keep one.",
    "Unescaped|Invalid hex": "Put text with backslashes in single quotes.",
    "Invalid value": 'Text needs straight quotes, as in "text"; true and false are in lower case.',
}


def read_document(path: Path) -> dict[str, Any]:
    """The table in a TOML, JSON or YAML file, less the `$schema` that it may name for editors."""
    if (suffix := path.suffix.lower()) not in MAX_MB:
        raise InputError(f"{path}: unknown kind of file. Its name must end in one of {', '.join(MAX_MB)}.")
    data = parse_document(read_text(path, MAX_MB[suffix]), suffix, path)
    if keys := [".".join(map(str, place)) for place in unwritable(data) if "cases" not in place]:  # Those are data.
        problem = "it holds a NUL or half a character, from an escape. Remove it."
        raise InputError("\n".join(f"{path}: {key!a}: {problem}" for key in keys))
    return data


def parse_document(text: str, suffix: str, source: object) -> dict[str, Any]:
    data = {".toml": _parse_toml, ".json": parse_json}.get(suffix, _parse_yaml)(text, source)
    if not isinstance(data, dict):
        raise InputError(f"{source}: expected keys and values at the top level.")
    data.pop("$schema", None)
    return data


def read_stored(path: Path) -> dict[str, Any]:
    """A JSON file that trialbox wrote. What is in it may be an agent's doing, so no bound may refuse it."""
    try:
        return dict(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: it is damaged ({error}). Restore it from a copy.") from None


def parse_json(text: str, source: object, advice: str = "") -> Any:
    try:
        return _shallow(json.loads(text, object_pairs_hook=without_repeats))
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " * ("\n" in text.rstrip())
        place = f"{error.msg.removesuffix(' at')}, at {line}column {error.colno}"
        advice = pasted(text, error.lineno) * bool(line) or advice
        raise InputError(f"{source}: not JSON ({place}). {advice}".rstrip()) from None
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None
    except RecursionError:
        raise InputError(f"{source}: {TOO_DEEP}.") from None


def _parse_toml(text: str, source: object) -> Any:
    try:
        # tomllib's memory grows with the square of a dotted key's length.
        if text.count(".") >= MAX_DEPTH and re.search(_LONG_KEY, text):
            raise RecursionError
        return _shallow(tomllib.loads(text))
    except ValueError as error:
        hint = "".join(pasted(text, int(line)) for line in re.findall(r"\(at line (\d+)", str(error)))
        hint = hint or next((hint for signs, hint in _TOML_HINTS.items() if re.match(signs, str(error))), "")
        raise InputError(f"{source}: {error}. {hint}".rstrip()) from None
    except RecursionError:
        raise InputError(f"{source}: {TOO_DEEP}.") from None


def _parse_yaml(text: str, source: object) -> Any:
    from trialbox.core.yaml_text import parse_yaml

    if not is_shallow(data := parse_yaml(text, source), MAX_DEPTH + 1):  # Aliases can deepen it.
        raise InputError(f"{source}: {TOO_DEEP}.")
    return {} if data is None else data


def _shallow(value: Any) -> Any:
    if not is_shallow(value, MAX_DEPTH + 1):
        raise RecursionError
    return value


def unwritable(value: Any, place: tuple[object, ...] = ()) -> Iterator[tuple[object, ...]]:
    """Where there is text that no path, command or variable can hold."""
    if isinstance(value, str) and ("\0" in value or value != whole(value)):
        yield place
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list | tuple) else ()
    for key, item in items:
        yield from unwritable(key, (*place, key))
        yield from unwritable(item, (*place, key))


def without_repeats(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last, and silently drop a whole list of graders."""
    if len(table := dict(pairs)) < len(pairs):
        key = next(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        raise ValueError(f"the key {key!r} is given twice. Keep one.")
    return table


def is_shallow(value: Any, room: int = 50) -> bool:
    """JSON that parses may still be too deep to write out again."""
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return room > 0 and all(is_shallow(item, room - 1) for item in items)


def validate(model: type[Model], data: Mapping[str, Any], source: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        from trialbox.core.explaining import explain

        raise InputError("\n".join(f"{source}: {line}" for line in explain(model, error))) from None


def require_text_name(folder: Path, name: str) -> str:
    """A name that goes into results."""
    if name != whole(name):
        raise InputError(f"{str(folder)!a}: a name in this path is not UTF-8. Rename it.")
    return name
