"""Builds a requirement tree from its YAML. Unknown keys are ignored, as the platform ignores them."""

import re
from collections.abc import Iterator
from typing import Any

from trialbox.core.errors import InputError
from trialbox.core.requirements import Node, Scenario, Step
from trialbox.core.requirements_links import Problem, broken_links
from trialbox.core.requirements_yaml import Table, Text, parse_lines

_NEEDS = re.compile(r"\\ref\[requirement\]\(\s*([^)\s]+)\s*\)")
_IMAGE = re.compile(r"!\[[^\]]*\]\(([^)\s]+)[^)]*\)")


def read_nodes(text: str, source: object) -> Node:
    top = parse_lines(text, source)
    if not isinstance(top, Table):
        raise InputError(f"{source}:1: expected the root requirement at the top level, as in `id: ROOT`.")
    wrapped = (top[key] for key in ("root", "requirement") if "id" not in top and isinstance(top.get(key), Table))
    reader = _Reader()
    root = reader.node(next(wrapped, top))
    if problems := sorted({*reader.problems, *broken_links(root, reader.links)}):
        raise InputError("\n".join(f"{source}:{line}: {message}" for line, message in problems))
    return root


class _Reader:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.links: dict[tuple[str, str], int] = {}
        self._lines: dict[str, int] = {}
        self._read: set[int] = set()

    def node(self, table: Table) -> Node:
        name, line = self._text(table, "id"), table.lines.get("id", table.line)
        if not name:
            self.problems.append((line, "this requirement has no id. Give it one."))
        elif name in self._lines:
            self.problems.append((line, f"the id {name!r} is already used on line {self._lines[name]}. Change one."))
        self._lines.setdefault(name, line)
        if id(table) in self._read:  # An alias. Reading it again could take for ever.
            return Node(name, name)
        self._read.add(id(table))
        story = table.get("description")
        description = self._text(story, "text") if isinstance(story, Table) else self._text(table, "description")
        pictures = [(table, "visual_reference"), (story, "image"), (table, "images"), (table, "pages")]
        images = [path for owner, key in pictures if isinstance(owner, Table) for path in _paths(owner.get(key))]
        needs = {str(item).strip(): item.line for item in self._items(table, "dependencies", Text, "an id")}
        scenarios = self._items(table, "scenarios", Table, "a scenario with a name and steps")
        for scenario in scenarios:
            for step in self._items(scenario, "steps", Table, "a step"):
                for text in _texts(step.get("references")):
                    needs |= {other: text.line for other in _NEEDS.findall(text) if other not in (name, *needs)}
        self.links |= {(name, other): where for other, where in needs.items() if other}
        return Node(
            id=name,
            name=self._text(table, "name") or name,
            description=description,
            dependencies=tuple(filter(None, needs)),
            children=tuple(map(self.node, self._items(table, "children", Table, "a requirement with an id"))),
            scenarios=tuple(self._scenario(one, name, number) for number, one in enumerate(scenarios, 1)),
            images=tuple(dict.fromkeys([*images, *_IMAGE.findall(description)])),
            documents=tuple(path for key in ("reference", "references") for path in _paths(table.get(key))),
            permissions=tuple(text.strip() for text in _texts(table.get("permissions"))),
            line=line,
        )

    def _scenario(self, table: Table, owner: str, number: int) -> Scenario:
        steps: list[Step] = []
        for step in self._items(table, "steps", Table, "a step"):
            parts = [(key.upper(), self._text(step, key)) for key in ("Given", "When", "Then")]
            parts.append((self._text(step, "keyword").upper() or "GIVEN", self._text(step, "content")))
            steps += (Step(keyword, content, self._text(step, "actor")) for keyword, content in parts if content)
        return Scenario(
            id=self._text(table, "id") or f"{owner}-SCN-{number}",
            name=self._text(table, "name") or f"Scenario {number}",
            steps=tuple(steps),
            actor=self._text(table, "actor"),
        )

    def _text(self, table: Table, key: str) -> str:
        value = table.get(key)
        if not isinstance(value, Text | None):
            self.problems.append((table.lines.get(key, table.line), f"{key} must be text. Quote it."))
        return str(value).strip() if isinstance(value, Text) else ""

    def _items(self, table: Table, key: str, kind: type, what: str) -> list[Any]:
        value, line = table.get(key) or [], table.lines.get(key, table.line)
        if not isinstance(value, list):
            self.problems.append((line, f"{key} must be a list. Begin each entry with `- `."))
            return []
        wrong = (item for item in value if not isinstance(item, kind))
        self.problems += ((getattr(item, "line", line), f"each entry of {key} must be {what}.") for item in wrong)
        return [item for item in value if isinstance(item, kind)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _texts(value: Any) -> list[Text]:
    return [item for item in _listed(value) if isinstance(item, Text)]


def _paths(value: Any) -> Iterator[str]:
    for item in _listed(value):
        path = item.get("path") or item.get("reference") if isinstance(item, Table) else item
        if isinstance(path, Text) and path.strip():
            yield path.strip()
