"""An ARC-Bench requirement tree, in either generation of its schema."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Step:
    keyword: str
    content: str
    actor: str = ""


@dataclass(frozen=True)
class Scenario:
    id: str
    name: str
    steps: tuple[Step, ...] = ()
    actor: str = ""


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    description: str = ""
    dependencies: tuple[str, ...] = ()
    """Those listed, then those that its steps refer to. They may name folders."""
    children: tuple["Node", ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    images: tuple[str, ...] = ()
    """Relative to the tree's folder, like `documents`."""
    documents: tuple[str, ...] = ()
    permissions: tuple[str, ...] = ()
    line: int = field(default=0, compare=False)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order of the file."""
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> Iterator["Node"]:
        return (node for node in self.walk() if not node.children)


def parse_tree(text: str, source: object) -> Node:
    """Raises InputError with a line for each mistake, as in `SOURCE:12: ...`."""
    from trialbox.core.requirements_reader import read_nodes

    return read_nodes(text, source)
