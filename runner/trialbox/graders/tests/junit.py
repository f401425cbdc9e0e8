"""Reads JUnit XML."""

from collections.abc import Iterator
from typing import Any

from trialbox.graders.tests.report import Record, numbered


def read(data: bytes) -> list[Record]:
    from junitparser import JUnitXml, JUnitXmlError

    try:
        root: Any = JUnitXml.fromstring(data)
        return list(numbered(_cases(root._elem)))
    except (SyntaxError, JUnitXmlError, ValueError, LookupError, RecursionError) as error:
        return [("error", f"the report is not JUnit XML: {error}")]


def _cases(parent: Any) -> Iterator[Record]:
    """junitparser's own walk misses tests that are in no suite, as node writes them."""
    from junitparser import TestCase

    for element in parent:
        if element.tag == "testcase":
            case: Any = TestCase.fromelem(element)  # type: ignore[no-untyped-call]
            name = "::".join(filter(None, (case.classname or parent.get("name"), case.name)))
            if case.is_failure or case.is_error or element.get("status") in ("fail", "failed"):
                yield "failed", name
            elif case.is_skipped or element.get("status") in ("notrun", "disabled", "skipped"):
                yield "skipped", name
            else:
                yield "passed", name
        elif element.tag in ("error", "failure"):
            yield "error", f"the suite {parent.get('name')} failed outside its tests"
        elif element.tag in ("testsuite", "testsuites"):
            yield from _cases(element)
