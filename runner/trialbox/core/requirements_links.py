"""Finds dependencies that name nothing, or that go round in a circle."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from trialbox.core.errors import nearest
from trialbox.core.requirements import Node

Problem = tuple[int, str]


def broken_links(root: Node, links: Mapping[tuple[str, str], int]) -> Iterator[Problem]:
    """`links` has the line on which each node names each of its dependencies."""
    below = {node.id: {other.id for other in node.walk()} for node in root.walk()}
    # A folder is done when its children are. To depend on one's own folder sets no order.
    needs = {node.id: [child.id for child in node.children] for node in root.walk()}
    for (name, other), line in links.items():
        if other not in below:
            hint = nearest(other, below.keys() - {name})
            yield line, f"{name} depends on {other!r}, which is no requirement's id. {hint}".strip()
        elif other == name:
            yield line, f"{name} depends on itself. Remove that dependency."
        elif name not in below[other]:
            needs[name].append(other)
    while cycle := _cycle(needs):
        if not (written := [pair for pair in pairwise(cycle) if pair in links]):
            return  # Only a repeated id, which is reported already, makes a folder hold itself.
        name, other = min(written, key=links.__getitem__)
        start = cycle.index(name)
        circle = " -> ".join([*cycle[start:-1], *cycle[: start + 1]])
        yield links[name, other], f"dependencies form a cycle: {circle}. Remove one of them."
        needs[name].remove(other)


def _cycle(needs: Mapping[str, list[str]]) -> list[str]:
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []
