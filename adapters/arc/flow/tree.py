"""The requirements, in an order in which each comes after all that it depends on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

Table = dict[str, Any]


@dataclass(frozen=True)
class Leaf:
    table: Table
    above: tuple[Table, ...]

    @property
    def id(self) -> str:
        return str(self.table["id"]).strip()

    @property
    def name(self) -> str:
        return str(self.table.get("name") or self.id)

    @property
    def needs(self) -> list[str]:
        """Its folders' dependencies, its own, and those that its steps refer to."""
        listed = [str(name).strip() for node in (*self.above, self.table) for name in _list(node, "dependencies")]
        return listed + re.findall(r"ref\[requirement\]\(\s*([^)\s]+)", str(self.table.get("scenarios")))


def load(folder: Path) -> Table:
    """Scalars stay text, so the id 1.10 is not the number 1.1."""
    top: Table = yaml.load((folder / "requirements.yaml").read_text(encoding="utf-8-sig"), yaml.BaseLoader)
    return top if "id" in top else top.get("root") or top["requirement"]


def in_order(root: Table) -> list[Leaf]:
    """Otherwise as in the file. The platform lets unknown ids and cycles through, so neither is an error."""
    leaves, seen, ordered = list(_leaves(root, ())), set(), []
    holders = [{leaf.id, *(str(node["id"]).strip() for node in leaf.above)} for leaf in leaves]

    def visit(index: int) -> None:
        if index not in seen:
            seen.add(index)
            needs = set(leaves[index].needs) - holders[index]
            for other, names in enumerate(holders):
                if needs & names:
                    visit(other)
            ordered.append(leaves[index])

    for index in range(len(leaves)):
        visit(index)
    return ordered


def _list(node: Table, key: str) -> list[Any]:
    return node[key] if isinstance(node.get(key), list) else []


def _leaves(node: Table, above: tuple[Table, ...]) -> Iterator[Leaf]:
    if not _list(node, "children"):
        yield Leaf(node, above)
    for child in _list(node, "children"):
        yield from _leaves(child, (*above, node))
