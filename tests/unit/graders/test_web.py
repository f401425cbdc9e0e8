import json

import pytest

from trialbox.core.requirements import Node
from trialbox.core.web import WebTest
from trialbox.graders.web.findings import overload
from trialbox.graders.web.mapping import with_requirements
from trialbox.graders.web.report import read_report


@pytest.mark.parametrize(
    ("results", "own", "status"),
    [
        (["passed", "failed"], "flaky", "failed"),
        (["failed"], "expected", "failed"),
        (["interrupted", "timedOut", "passed"], "unexpected", "timedOut"),
        (["passed", "interrupted"], "expected", "interrupted"),
        (["skipped", "passed"], "expected", "passed"),
        (["skipped"], "expected", "skipped"),
        ([], "expected", "passed"),
        ([], "skipped", "skipped"),
    ],
)
def test_the_platforms_first_rule_that_fits_gives_the_verdict(results, own, status):
    test = {"status": own, "results": [{"status": one, "duration": 5} for one in results]}
    group = {"title": "group", "specs": [{"title": "t", "file": "a.spec.ts", "tests": [test]}]}
    (found,), _ = read_report(json.dumps({"suites": [{"title": "a.spec.ts", "suites": [group]}]}))
    assert (found.id, found.status, found.duration_ms) == ("a.spec.ts::group > t", status, 5 * len(results))


@pytest.mark.parametrize(
    ("ids", "tests", "owners", "in_order"),
    [
        ("REQ-1 REQ-10", ["a::REQ-10: x", "a::REQ-1: x", "a::REQ-100: x"], ["REQ-10", "REQ-1", None], False),
        ("REQ-1.1 REQ-1.2", ["REQ-1-2-login.spec.ts::x", "REQ-1.1.spec.ts::x"], ["REQ-1.2", "REQ-1.1"], False),
        ("REQ-1 REQ-2", ["REQ-1.spec.ts::REQ-2: x", "a::REQ-1: group > UTF-8 names"], ["REQ-2", "REQ-1"], False),
        ("REQ-1 REQ-2", ["a::REQ-1.2: x", "a::REQ-1.1: x", "a::REQ-1.2: y"], ["REQ-2", "REQ-1", "REQ-2"], True),
        ("REQ-1 REQ-2 REQ-3", ["a::REQ-1.1: x", "a::REQ-1.2: x"], ["REQ-1", "REQ-1"], False),
        ("FEAT-A FEAT-A-HELP", ["a::FEAT-A-HELP: x", "FEAT-A/b.spec.ts::x"], ["FEAT-A-HELP", "FEAT-A"], False),
        ("REQ-1", ["smoke.spec.ts::loads"], [None], False),
    ],
)
def test_tests_find_their_requirements(ids, tests, owners, in_order):
    root = Node("ROOT", "", children=tuple(Node(name, name) for name in ids.split()))
    given = [WebTest(id=name, name=name.split("::")[1].split(" > ")[-1], file="", status="passed") for name in tests]
    found, paired = with_requirements(given, root)
    assert ([test.requirement for test in found], paired) == (owners, in_order)


@pytest.mark.parametrize("status, load, warns", [("timedOut", 8, True), ("timedOut", 1.5, False), ("failed", 8, False)])
def test_timeouts_on_an_overloaded_machine_are_pointed_out(status, load, warns):
    assert bool(overload([WebTest.model_construct(status=status)], load)) == warns
