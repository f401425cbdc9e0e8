"""The report parsers. Real runners' output is in e2e/test_grading_runners.py."""

import json
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trialbox.graders.tests import cargo, go, junit, tap
from trialbox.graders.tests.expected import paired
from trialbox.graders.tests.report import RANK, Report, from_lines

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
OUTCOMES = st.sampled_from(["passed", "failed", "skipped"])
TITLES = st.text("ab é<&'\"#\\{-1", min_size=1, max_size=8).map(lambda text: f"t{text}".strip())
SUITES = st.dictionaries(TITLES, OUTCOMES, min_size=1, max_size=6)
SAVED = st.sampled_from([lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n"])


def tap_points(suite):
    forms = {"passed": "ok {} - {}", "failed": "not ok {} - {}", "skipped": "ok {} - {} # SKIP why"}
    escaped = {name.replace("\\", "\\\\").replace("#", "\\#"): outcome for name, outcome in suite.items()}
    return [forms[outcome].format(number, name) for number, (name, outcome) in enumerate(escaped.items(), 1)]


@seeded
@given(SUITES, st.booleans(), st.sampled_from(["", "\n# ok 1", "\nokay", "\n  ---\n  a: |\n    ok 9\n  ..."]), SAVED)
def test_tap_is_read_as_written(suite, plan_first, noise, save):
    plan, points = [f"1..{len(suite)}"], [point + noise for point in tap_points(suite)]
    report = Report(tap.read(save("\n".join(plan + points if plan_first else points + plan)).encode()))
    assert (report.outcomes, report.troubles) == (suite, [])


@seeded
@given(SUITES, st.integers(0, 6), st.sampled_from(["ok", "ok 1 - {}", "1..1\nok 1 - {}", "ok 1 - {}\n1..1"]))
def test_printing_into_tap_turns_no_failure_into_a_pass(suite, place, forged):
    lines = [f"1..{len(suite)}", *tap_points(suite)]
    victim = next(iter(suite)).replace("\\", "\\\\").replace("#", "\\#")
    lines.insert(place, forged.format(victim))
    report = Report(tap.read("\n".join(lines).encode()))
    assert [name for name in suite if suite[name] == "failed" and report.outcomes[name] == "passed"] == []


@seeded
@given(SUITES, st.integers(0, 5))
def test_tap_that_is_cut_off_has_no_pass(suite, kept):
    points = tap_points(suite)[: kept % len(suite)]
    report = Report(tap.read("\n".join([f"1..{len(suite)}", *points]).encode()))
    assert report.troubles
    assert "passed" not in report.outcomes.values()


@pytest.mark.parametrize(
    "text, outcomes",
    [
        ("ok\nnot ok\n1..2", {"1": "passed", "2": "failed"}),
        ("1..2\nok 1 a # TODO\nnot ok 2 b # todo later", {"a": "skipped", "b": "skipped"}),
        ("1..2\nok 1 same\nnot ok 2 same", {"same": "passed", "same #2": "failed"}),
        ("1..1\nok 1 a\n1..1\nok 1 b\nok 1 c\n1..1", {"a": "passed", "b": "passed", "c": "passed"}),
        ("# Subtest: a\n    not ok 1 - b\n    1..1\nnot ok 1 - a\n1..1", {"a > b": "failed", "a": "failed"}),
        ("1..1\nok 1 - a # time=2ms {\n    1..1\n    ok 1 - b # time=1ms\n}", {"a > b": "passed", "a": "passed"}),
        ("1..0 # SKIP all", {}),
    ],
)
def test_forms_of_tap(text, outcomes):
    report = Report(tap.read(text.encode()))
    assert (report.outcomes, report.troubles) == (outcomes, [])


@pytest.mark.parametrize(
    "text", ["ok 1", "1..1\nok 1\nok 2", "1..2\nok 1\nok 1", "1..1\nok 1\nBail out!", "1..1\nok\nok"]
)
def test_unsound_tap(text):
    report = Report(tap.read(text.encode()))
    assert report.troubles
    assert "passed" not in report.outcomes.values()


@seeded
@given(SUITES, st.integers(0, 3), st.sampled_from(["failure", "error"]), SAVED)
def test_junit_is_read_as_written(suite, depth, failure, save):
    root = parent = ElementTree.Element("testsuites")
    for _ in range(depth):
        parent = ElementTree.SubElement(parent, "testsuite")
    for name, outcome in suite.items():
        case = ElementTree.SubElement(parent, "testcase", classname="c", name=name)
        ElementTree.SubElement(case, "system-out").text = '</testcase><testcase name="forged"/>'
        if outcome != "passed":
            ElementTree.SubElement(case, failure if outcome == "failed" else "skipped")
    report = Report(junit.read(save(ElementTree.tostring(root, "unicode")).encode()))
    assert (report.outcomes, report.troubles) == ({f"c::{name}": outcome for name, outcome in suite.items()}, [])


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "<html/>",
        '<testsuite><testcase name="a"/>',
        "<testsuite><error/></testsuite>",
        "<testsuite>" * 5000 + "</testsuite>" * 5000,
        '<?xml version="1.0" encoding="nonsense"?><testsuite/>',
        f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><testsuite><testcase name="&e10;"/></testsuite>',
    ],
    ids=lambda text: text[:20],
)
def test_broken_junit(text):
    report = Report(junit.read(text.encode()))
    assert (report.outcomes, len(report.troubles)) == ({}, 1)


@seeded
@given(st.dictionaries(st.from_regex(r"[a-c](::[a-c])?", fullmatch=True), OUTCOMES), st.integers(0, 9), st.booleans())
def test_cargos_log_is_read_as_written(suite, kept, with_message):
    listing = "calc/api-0123456789abcdef\n" + "".join(f"{name}: test\n" for name in suite) + "\n9 tests, 0 benchmarks\n"
    message = ': did not contain\n  message: "ok a"' * with_message
    words = {"passed": "ok", "failed": f"failed{message}", "skipped": f"ignored{message}"}
    logged = dict(list(suite.items())[:kept])
    log = "".join(f"{words[outcome]} {name}\n" for name, outcome in logged.items())
    outcomes = Report(cargo.read(listing.encode(), log.encode())).outcomes
    assert outcomes == {f"calc/api::{name}": logged.get(name, "not run") for name in suite}


@seeded
@given(st.lists(st.tuples(st.sampled_from(list(RANK)), st.text(max_size=2))), st.binary(max_size=9), st.randoms())
def test_a_probes_records_count_in_any_order_and_among_rubbish(records, rubbish, random):
    lines = [rubbish, b'["a", "b", ' + b"[" * 99999, *(json.dumps(record).encode() for record in records)]
    random.shuffle(lines)
    worst = {name: kind for kind, name in sorted(records, key=lambda record: RANK[record[0]])}
    assert Report(from_lines(b"\n".join(lines))).outcomes == worst


PIECES = [
    b"ok",
    b"not ok",
    b" 1",
    b"1..",
    b"\n",
    b"    ",
    b"---",
    b" {",
    b"}",
    b"#",
    b"\xff",
    b"<testsuite>",
    b": test",
]


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=30).map(b"".join))
def test_any_bytes_give_outcomes_that_can_be_saved(data):
    outcomes = Report([*tap.read(data), *junit.read(data), *cargo.read(data, data), *from_lines(data)]).outcomes
    assert set(outcomes.values()) <= set(RANK)
    assert json.loads(json.dumps(outcomes, ensure_ascii=False).encode()) == outcomes


def test_only_real_go_tests_are_watched():
    text = """// func TestComment(t *testing.T) {
package calc_test
const source = `
func TestText(t *testing.T) {`
func TestMain(m *testing.M) {}
func helper(t *testing.T) {}
func TestA(tt *testing.T) {
    check := func(t *testing.T) {}; other.Run(func(t *other.T) {})
    tt.Run("{", func(_ *testing.T) {})
}"""
    lines = go.watch(text, "a_test.go").split("\n")[:10]
    assert [number for number, line in enumerate(lines, 1) if "trialbox" in line] == [2, 7, 9]


def test_ids_that_change_from_run_to_run_are_paired():
    expected = ["a.py::test[1]", "a.js::adds 0.25", "a_test.go::TestA/7", "a_test.go::Test1", "c/c::test_1"]
    ran = ["a.py::test[2]", "a.js::adds -3", "a_test.go::TestA/8", "a_test.go::Test2", "c/c::test_2"]
    assert list(paired(expected, dict.fromkeys(ran, "passed")).values()) == ["passed"] * 3 + ["missing"] * 2
