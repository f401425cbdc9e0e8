"""What is kept from the browser's sandbox: the evidence of failed tests, and warnings of the known traps."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from trialbox.core.errors import FaultError, whole
from trialbox.core.grading import Exhibits
from trialbox.core.limits import MB
from trialbox.core.tree import FOLDER, Tree
from trialbox.core.web import WARNING, WebTest
from trialbox.graders.verdict import listed
from trialbox.graders.web.suite import OUT

MAX_EVIDENCE = 256 * MB
_TRAPS = {
    "label": "inputs without a visible label, which tests find them by: {}",
    "validation": "fields that rely on the browser's own validation, whose messages no test can read: {}. "
    "Give the form novalidate, and show errors as text",
}


def keep_evidence(tests: Sequence[WebTest], output: Tree, exhibits: Exhibits, flags: list[str]) -> list[WebTest]:
    """No name from the sandbox becomes a path. Screenshots come first, as one trace can be huge."""
    room, places = MAX_EVIDENCE, [dict[str, str | None](screenshot=None, trace=None) for _ in tests]
    for kind, suffix in (("screenshot", "png"), ("trace", "zip")):
        for index, test in enumerate(tests):
            entry = output.get((getattr(test, kind) or "").removeprefix(f"{OUT}/"), FOLDER)
            if test.passed or entry.kind != "file":
                continue
            if entry.size > room:
                flags.append(f"some {kind}s were not kept, as the evidence reached {MAX_EVIDENCE // MB} MB")
                continue
            room -= entry.size
            name = re.sub(r"[^A-Za-z0-9]+", "-", test.name)[:60].strip("-")
            places[index][kind] = exhibits.save(f"{index + 1}-{name}.{suffix}", entry)
    return [test.model_copy(update=place) for test, place in zip(tests, places, strict=True)]


def overload(tests: Sequence[WebTest], load_per_processor: float) -> list[str]:
    """It is no fault, since an app can make the load itself."""
    late = sum(test.status == "timedOut" for test in tests)
    note = f"{WARNING}{late} tests timed out on a machine with {load_per_processor:.0f} times the work that it can do"
    return [f"{note}. Grade again when it is quiet, or with fewer --jobs"] * (late > 0 and load_per_processor >= 3)


def notes_in(output: Tree) -> list[list[str]]:
    """Those of watch.cjs. The first is written before any page is opened, so only that one can show a fault."""
    notes = []
    for line in output.get("notes.jsonl", FOLDER).read().splitlines():
        with suppress(ValueError):
            notes.append(json.loads(line))
    if notes and notes[0][0] == "broken":
        raise FaultError("sandbox", f"Chromium does not start: {' '.join(notes[0][1].split())[:300]}. See tests.log")
    return notes


def warnings(notes: Sequence[Sequence[str]], tests: Sequence[WebTest], test_seconds: float) -> Iterator[str]:
    for trap, text in _TRAPS.items():
        if fields := list(dict.fromkeys(whole(field) for kind, field in notes if kind == trap)):
            yield WARNING + text.format(listed(fields))
    if slow := [test.name for test in tests if test.passed and test.duration_ms / test_seconds >= 500]:
        limit = f"over half of their {test_seconds:g} s, and the platform has one core"
        yield f"{WARNING}tests near the time limit, which took {limit}: {listed(slow)}"
