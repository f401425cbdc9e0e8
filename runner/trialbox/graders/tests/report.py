"""What a test run reported, in one form for every runner. The code under test could have written any of it."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

Record = tuple[str, str]
"""A kind and a name. The kind is an outcome, or one of those that `Report.add` knows."""
RANK = {"not run": 0, "skipped": 1, "passed": 2, "failed": 3}
"""A test has several records, and the highest counts."""


class Report:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.outcomes: dict[str, str] = {}
        self.errors: list[str] = []
        """Failures outside any test, such as a file that did not load."""
        self.controls: list[str] = []
        """The control tests that passed, though they must fail."""
        self.started = False
        self._open = Counter[str]()
        for kind, name in records:
            self.add(kind, name.encode(errors="backslashreplace").decode())

    def add(self, kind: str, name: str) -> None:
        if kind in RANK:
            self.outcomes[name] = max(kind, self.outcomes.get(name, kind), key=RANK.__getitem__)
        elif kind == "error":
            self.errors.append(name[:300])
        elif kind == "control" and name not in self.controls[:10]:
            self.controls.append(name)
        elif kind in ("begun", "ended"):
            self._open[name] += 1 if kind == "begun" else -1
        self.started |= kind == "started"

    @property
    def troubles(self) -> list[str]:
        """Why there may be tests that it does not show."""
        return self.errors + [f"{name[:200]} stopped early" for name, count in self._open.items() if count > 0]


def from_lines(data: bytes) -> Iterator[Record]:
    """What the probes write: a JSON pair on each line."""
    for line in re.finditer(rb'(?m)^\["[a-z ]+", ?".*', data):
        with suppress(ValueError, RecursionError):
            match json.loads(line[0]):
                case [str(kind), str(name)]:
                    yield kind, name


def numbered(records: Iterable[Record]) -> Iterator[Record]:
    """Tests that share a name stay apart, as "name", "name #2", ..."""
    seen = Counter[str]()
    for kind, name in records:
        seen[name] += kind in RANK
        yield kind, name if seen[name] < 2 else f"{name} #{seen[name]}"
