"""YAML with bounds, and with a line for every mistake."""

import re
from typing import Any

import yaml
from yaml.resolver import BaseResolver

from trialbox.core.documents import MAX_DEPTH, TOO_DEEP
from trialbox.core.errors import InputError
from trialbox.core.text_files import pasted

MAX_REPEATED = 1_000_000
"""Characters, in all that a file's aliases stand for."""
_TAG = "tag:yaml.org,2002:"
_MISREAD = re.compile(r"[-+]?0[\d_]+|.*:.*")
_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")
_HINTS = {
    "mapping values are not allowed": "Quote text that holds a colon.",
    "character '\\t'": "Indent with spaces.",
    "escape": "Put text with backslashes in single quotes.",
    "alias": "Quote text that begins with *.",
    "another document": "Keep one to a file.",
}


class RefusalError(yaml.MarkedYAMLError):
    def __init__(self, problem: str, place: Any) -> None:
        super().__init__(problem=problem, problem_mark=place.start_mark)


class Loader(yaml.SafeLoader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = self._size = self._repeated = 0
        self._sizes: dict[yaml.Node | None, int] = {}
        """Of each finished node with an anchor."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, before = self.peek_event(), self._size  # type: ignore[no-untyped-call]
        self._depth += 1
        if self._depth > MAX_DEPTH + 1:
            raise RefusalError(TOO_DEEP, event)
        node = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.AliasEvent):
            if node not in self._sizes:
                raise RefusalError(f"*{event.anchor} is inside what it stands for", event)
            self._size, self._repeated = before + self._sizes[node], self._repeated + self._sizes[node]
            if self._repeated > MAX_REPEATED:
                raise RefusalError(
                    f"its anchors are repeated to more than {MAX_REPEATED:,} characters. Use fewer", event
                )
            return node
        self._size += 1 + len(getattr(event, "value", ""))
        if event.anchor:
            self._sizes[node] = self._size - before
        if isinstance(node, yaml.MappingNode):
            _refuse_repeats(node)
        return node

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        """Numbers and dates as in YAML 1.2. The older rules make 8 of 010, 90 of 1:30, and text of 1e-6."""
        tag: str = super().resolve(kind, value, implicit)
        if kind is not yaml.ScalarNode or not implicit[0]:
            return tag
        if tag in (f"{_TAG}timestamp", f"{_TAG}value") or _MISREAD.fullmatch(value):
            return BaseResolver.DEFAULT_SCALAR_TAG
        return f"{_TAG}float" if _EXPONENT.fullmatch(value) else tag

    def construct_scalar(self, node: Any) -> Any:
        """JSON writes an emoji as two escapes."""
        return str(super().construct_scalar(node)).encode("utf-16", "surrogatepass").decode("utf-16")

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError):
            raise RefusalError(f"this is no valid {node.tag.removeprefix(_TAG)}", node) from None


def _refuse_repeats(node: yaml.MappingNode) -> None:
    """Of a key that is given twice, YAML would keep the last."""
    lines: dict[str, int] = {}
    for key, _ in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise RefusalError("a key must be text", key)
        if key.value in lines:
            raise RefusalError(f"the key {key.value!r} is given twice, first on line {lines[key.value]}. Keep one", key)
        lines[key.value] = key.start_mark.line + 1


def parse_yaml(text: str, source: object, loader: type[Loader] = Loader) -> Any:
    try:
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        within = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        hints = (hint for sign, hint in _HINTS.items() if sign in f"{error.problem}{within}")
        hint = "" if isinstance(error, RefusalError) else pasted(text, line) or next(hints, "")
        raise InputError(f"{source}:{line}: bad YAML: {error.problem}{within}. {hint}".rstrip()) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{source}:{line}: bad YAML: the character #x{error.character:04x} is not allowed.") from None
    except (ValueError, OverflowError, RecursionError) as error:  # An escape beyond Unicode, or deep aliases.
        raise InputError(f"{source}: bad YAML: {error}.") from None
