"""A question to a model whose answer must fit a schema."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from trialbox.core.errors import FaultError, Owner, whole

Ask = Callable[[dict[str, Any]], str]
"""Sends a chat request, and returns what the model says."""
M = TypeVar("M", bound=BaseModel)

_AGAIN = "That reply cannot be used: {problem}. Reply with the JSON object that was asked for, and nothing else."
_WRAPPED = re.compile(r"(?:<think>.*?</think>\s*)?(?:```(?:json)?(.*)```|(.*))", re.DOTALL)


def logged(ask: Ask, log: Callable[[bytes], None]) -> Ask:
    def asking(request: dict[str, Any]) -> str:
        log((said := ask(request)).encode(errors="replace") + b"\n")
        return said

    return asking


def ask_for(
    ask: Ask,
    messages: Sequence[dict[str, Any]],
    model: type[M],
    name: str,
    *,
    owner: Owner,
    who: str,
    check: Callable[[M], str | None] = lambda _: None,
    insist: bool = True,
    tries: int = 3,
    temperature: float | None = 0,
) -> M:
    """The whole reply must be the answer. One that is merely found in it could be a quotation of an agent.

    `check` names what is wrong with a well-formed answer. Unless we `insist`, the last such answer is returned once
    the tries are spent. `who` begins the fault's message, as in "the judge".
    """
    schema = model.model_json_schema()
    wanted = {"name": name, "strict": True, "schema": _strict(schema, schema.get("$defs", {}))}
    request: dict[str, Any] = {"response_format": {"type": "json_schema", "json_schema": wanted}}
    request |= {} if temperature is None else {"temperature": temperature}
    answer, correction = None, list[dict[str, str]]()
    for _ in range(tries):
        said = whole(ask({"messages": [*messages, *correction], **request}))
        try:
            inner = _WRAPPED.fullmatch(said.strip())
            answer = model.model_validate_json((inner and (inner[1] or inner[2])) or "")
            if not (problem := check(answer)):
                return answer
        except ValidationError as error:
            problem = "; ".join(_complaint(one["loc"], one["msg"]) for one in error.errors()[:5])
        again = _AGAIN.format(problem=problem)
        correction = [{"role": "assistant", "content": said or "."}, {"role": "user", "content": again}]
    if answer and not insist:
        return answer
    quotation = repr(said[:120]) + "..." * (len(said) > 120)
    raise FaultError(owner, f"{who} does not answer in the schema: {quotation} ({problem})")


def _complaint(place: Sequence[int | str], message: str) -> str:
    return f"{'.'.join(map(str, place))[:80]}: {message}" if place else message


def _strict(schema: dict[str, Any], named: dict[str, Any]) -> dict[str, Any]:
    """Only the keywords that every provider's strict mode takes. The model's own bounds are checked on the reply."""
    if "$ref" in schema:
        return _strict(named[schema["$ref"].rpartition("/")[2]], named)
    kept: dict[str, Any] = {key: schema[key] for key in ("type", "enum") if key in schema}
    if "const" in schema:
        kept["enum"] = [schema["const"]]
    if "anyOf" in schema:
        kept["anyOf"] = [_strict(choice, named) for choice in schema["anyOf"]]
    if "items" in schema:
        kept["items"] = _strict(schema["items"], named)
    if "properties" in schema:
        properties = {key: _strict(value, named) for key, value in schema["properties"].items()}
        kept |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    return kept
