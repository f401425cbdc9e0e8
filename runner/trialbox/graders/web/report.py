"""Reads Playwright's JSON report as ARC-Bench does."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from trialbox.core.errors import whole
from trialbox.core.web import WebTest
from trialbox.graders.web.stages import StageError

_FIRST_THAT_FITS = ("failed", "timedOut", "interrupted", "passed", "skipped")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
MAX_ERROR = 2000


def read_report(text: str) -> tuple[list[WebTest], list[str]]:
    """The tests, and the errors that belong to none."""
    try:
        report = json.loads(text)
    except ValueError:
        raise StageError("tests", "Playwright produced an unreadable JSON report") from None
    tests, seen = [], Counter[str]()
    for test in (test for file in report["suites"] for test in _tests(file, f"{file['title']}::")):
        seen[test.id] += 1
        tests.append(test.model_copy(update={"id": test.id + f" #{seen[test.id]}" * (seen[test.id] > 1)}))
    return tests, list(map(_message, report.get("errors", ())))


def _tests(suite: dict[str, Any], prefix: str) -> Iterator[WebTest]:
    for spec in suite.get("specs", ()):
        for test in spec["tests"]:
            results = test["results"]
            statuses = {result["status"] for result in results}
            otherwise = "passed" if test["status"] == "expected" else test["status"]
            files = [file for result in results for file in result.get("attachments", ()) if file.get("path")]
            paths = {file["name"]: file["path"] for file in reversed(files)}
            errors = [error for result in results for error in result.get("errors", ())]
            yield WebTest(
                id=whole(prefix + spec["title"]),
                name=whole(spec["title"]),
                file=spec["file"],
                status=next((status for status in _FIRST_THAT_FITS if status in statuses), otherwise),
                duration_ms=round(sum(result["duration"] for result in results)),
                error="\n\n".join(map(_message, errors))[:MAX_ERROR],
                screenshot=paths.get("screenshot"),
                trace=paths.get("trace"),
            )
    for inner in suite.get("suites", ()):
        yield from _tests(inner, f"{prefix}{inner['title']} > ")


def _message(error: dict[str, Any]) -> str:
    return whole(_COLOUR.sub("", error.get("message") or ""))
