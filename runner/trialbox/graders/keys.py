"""The types of keys that several kinds of grader have."""

from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from trialbox.graders.protect import matcher
from trialbox.graders.searching import compiled


def _inside(path: str) -> str:
    parsed = PurePosixPath(path)
    if parsed.is_absolute() or not parsed.parts or ".." in parsed.parts:
        raise ValueError("must be a relative path without '..', such as out/result.txt")
    return str(parsed)


def _regex(pattern: str) -> str:
    compiled(pattern)
    return pattern


def _gitignore(patterns: tuple[str, ...]) -> tuple[str, ...]:
    for pattern in patterns:
        if not pattern.strip() or pattern.startswith(("#", "./", "../")):
            raise ValueError(f"{pattern!r} matches nothing as a gitignore pattern. Write src/ or /main.py")
    matcher(patterns)
    return patterns


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, Field(min_length=1)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]
Patterns = Annotated[tuple[str, ...], BeforeValidator(_as_list), AfterValidator(_gitignore)]
RelativePath = Annotated[str, AfterValidator(_inside)]
Regex = Annotated[Text, AfterValidator(_regex)]
Whole = Annotated[int, Field(ge=0, strict=True)]
Margin = Annotated[float, Field(ge=0, strict=True)]


def given(table: BaseModel, *keys: str) -> list[str]:
    """Those that differ from their defaults. A stored table has every key, so being present says nothing."""
    return [key for key in keys if getattr(table, key) != type(table).model_fields[key].default]


def require_any(table: BaseModel, *keys: str) -> None:
    if not given(table, *keys):
        raise ValueError(f"it checks nothing. Give one of {', '.join(keys)}")


def allow_one(table: BaseModel, *keys: str) -> None:
    if len(found := given(table, *keys)) > 1:
        raise ValueError(f"{' and '.join(found)} do not go together. Keep one")
