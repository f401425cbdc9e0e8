"""The keys of a one-file task, and how such a file is told from other YAML."""

import re
import shlex
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveFloat

from trialbox.core.environment import Environment
from trialbox.core.frozen import Frozen
from trialbox.core.limits import Limits

YAML = re.compile(r"\.y[aml]{2,3}(\.txt)?$", re.IGNORECASE)
"""A slip in the ending too, so that it is reported."""


def _text(value: Any) -> Any:
    """YAML reads `- Return 404: it is gone` as a table, and `7` as a number."""
    if isinstance(value, dict) and [type(part) for part in value.values()] in ([str], [int]):
        return "{}: {}".format(*next(iter(value.items())))
    return str(value) if type(value) is int else value.strip() if isinstance(value, str) else value


def _list(value: Any) -> Any:
    return value if isinstance(value, list) else () if value in (None, "") else [value]


def _table(value: Any) -> Any:
    return {} if value is None else value


def _command(value: Any) -> Any:
    if not (value and isinstance(value, list) and all(isinstance(part, str) for part in value)):
        return value
    return " && ".join(value) if " " in value[0] else shlex.join(value)


def _tests(value: Any) -> Any:
    if value is False:
        raise ValueError("with false, anything would pass. Write true, or list the tests")
    return () if value is True or value in ("true", "all") else _list(value)


Text = Annotated[str, Field(min_length=1), BeforeValidator(_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_list)]


class Criteria(Frozen):
    test_cmd: Annotated[Text | None, BeforeValidator(_command)] = None
    test_time_min: PositiveFloat = 10
    must_pass: Annotated[tuple[Text, ...], BeforeValidator(_tests)] = ()


class OneFile(Frozen):
    task_id: Text
    difficulty: Text | None = None
    description: Text | None = None
    context_paths: Texts = ()
    requirements: Annotated[Texts, Field(min_length=1)]
    constraints: Texts = ()
    success_criteria: Annotated[Criteria, BeforeValidator(_table)] = Criteria()
    time_budget_min: PositiveFloat | None = None
    environment: Environment = Environment()
    limits: Limits = Limits()


_SURE = ("task_id", "success_criteria", "context_paths", "time_budget_min")
_LIKELY = ("requirements", "constraints", "difficulty")


def is_surely_a_task(content: bytes) -> bool:
    return all(re.search(rb"(?m)^(\xef\xbb\xbf)?%s *:" % key, content) for key in (b"task_id", b"requirements"))


def is_meant_as_task(content: bytes) -> bool:
    """By its keys, even misspelt. It is not parsed, since a task that does not parse must be reported."""
    text = content.replace(b"\0", b"").decode("ascii", errors="ignore").lower()
    if re.search(r"(?m)^[ {,\"'-]*(success_criteria|requirements)[\"']? *:", text) and re.search(
        r"\btask_id[\"']? *:", text
    ):
        return True
    keys = set(re.findall(r"(?m)^(?:\{ *)?[\"']?(\w[\w -]*)[\"']? *:", text))
    near = {match for key in keys for match in get_close_matches(key, (*_SURE, *_LIKELY), 1, 0.8)}
    return "task_id" in near or (3 * len(near) >= len(keys) and (len(near) > 1 or not near.isdisjoint(_SURE)))
