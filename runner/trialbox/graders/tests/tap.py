"""Reads TAP, in versions 12 to 14. Only output that keeps to its plan has passes, so a stray "ok" earns nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from trialbox.graders.tests.report import Record, numbered

Line = tuple[int, str]
"""Its indentation and its text."""
_MAX_LINES = 1_000_000
_PLAN = re.compile(r"1\.\.(\d{1,9})\s*(#.*)?")
_POINT = re.compile(r"(not )?ok(?: +(\d{1,9}))?(?: +-)?(?: +(.*))?")
_DIRECTIVE = re.compile(r"(?:^|\s)#\s*(?:(skip|todo)|time=)", re.IGNORECASE)


@dataclass
class _Stream:
    plan: int | None = None
    numbers: list[int] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)

    def close(self) -> Iterator[Record]:
        count = len(self.numbers)
        if self.plan != count or sorted(self.numbers) != list(range(1, count + 1)):
            plan = "no plan" if self.plan is None else f"the plan 1..{self.plan}"
            yield "error", f"the TAP output has {plan}, and {count} results that do not fit it"
        yield from numbered(self.records)


def read(data: bytes) -> list[Record]:
    if data.count(b"\n") > _MAX_LINES:
        return [("error", "the TAP output is too long")]
    records = list(_streams(data))
    is_sound = all(kind != "error" for kind, _ in records)
    return [("not run" if kind == "passed" and not is_sound else kind, name) for kind, name in records]


def _streams(data: bytes) -> Iterator[Record]:
    """Several streams may follow each other. An indented subtest is named after the point that sums it up."""
    stream, nested = _Stream(), list[tuple[int, str, str]]()
    for depth, line in _parents_last(list(_without_yaml(data.decode("utf-8-sig", errors="replace")))):
        point = _POINT.fullmatch(line) if depth % 4 == 0 and depth <= 32 else None
        plan = None if depth else _PLAN.fullmatch(line)
        is_first = point and not depth and point[2] in (None, "1") and stream.plan == len(stream.numbers)
        if is_first or (plan and stream.plan is not None):
            yield from stream.close()
            stream = _Stream()
        if line.lower().startswith("bail out!"):
            yield "error", f"the TAP output says: {line}"
        elif plan:
            stream.plan = int(plan[1])
        elif point:
            outcome, name = _result(point, len(stream.numbers) + 1)
            inner = []
            while nested and nested[-1][0] > depth:
                _, kind, child = nested.pop()
                inner.append((depth, kind if outcome != "skipped" else outcome, f"{name[:200]} > {child}"))
            nested += [*reversed(inner), (depth, outcome, name)]
            if not depth:
                stream.numbers.append(int(point[2] or len(stream.numbers) + 1))
                stream.records += [(kind, title) for _, kind, title in nested]
                nested.clear()
    if stream.numbers or stream.plan:
        yield from stream.close()


def _without_yaml(text: str) -> Iterator[Line]:
    block, previous = None, ""
    for whole in filter(str.strip, text.split("\n")):
        depth, line = len(whole) - len(whole.lstrip()), whole.strip()
        if block is not None and depth >= block:
            block = None if (depth, line) == (block, "...") else block
        elif line == "---" and depth and _POINT.fullmatch(previous):
            block = depth
        else:
            block, previous = None, line
            yield depth, line


def _parents_last(lines: list[Line]) -> Iterator[Line]:
    """Vitest and node-tap put a parent first, with its subtests in braces."""
    parents: list[Line] = []
    for (depth, line), (below, following) in pairwise([*lines, (0, "")]):
        opens = following == "}" or (below > depth and not following.startswith("# Subtest"))
        if opens and line.endswith(" {") and _POINT.fullmatch(line):
            parents.append((depth, line[:-2]))
        elif line == "}" and parents and parents[-1][0] == depth:
            yield parents.pop()
        else:
            yield depth, line


def _result(point: re.Match[str], position: int) -> Record:
    text = point[3] or ""
    directive = _DIRECTIVE.search(text)
    name = re.sub(r"\\([\\#])", r"\1", text[: directive.start() if directive else None].strip())
    outcome = "skipped" if directive and directive[1] else "failed" if point[1] else "passed"
    return outcome, name or point[2] or str(position)
