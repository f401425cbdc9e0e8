"""The outcome of each expected test."""

import re
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence

_TITLED = re.compile(r"[^:]*\.([cm]?[jt]sx?::|go::\w+/)")


def listed(ids: Sequence[str], outcomes: Mapping[str, str]) -> dict[str, str]:
    return {name: outcomes.get(name, "missing") for name in ids}


def paired(expected: Sequence[str], outcomes: Mapping[str, str]) -> dict[str, str]:
    """Parameters that are random, or hold an address, give other ids each time. Those are paired in their order."""
    wanted, renamed = set(expected), defaultdict[str, deque[str]](deque)
    for name, outcome in outcomes.items():
        if name not in wanted:
            renamed[_family(name)].append(outcome)
    tests = {}
    for name in expected:
        others = renamed[_family(name)]
        tests[name] = outcomes.get(name) or (others.popleft() if others else "missing")
    return tests


def _family(name: str) -> str:
    """An id less its parameters: pytest's brackets, or the numbers in a title."""
    if titled := _TITLED.match(name):
        return titled[0] + re.sub(r"-?\d[\d.]*", "0", name[titled.end() :])
    return "".join(name.partition("[")[:2])
