import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import files
from support.grading import task_file
from trialbox.core.errors import InputError
from trialbox.graders.cases.compare import Comparison
from trialbox.graders.cases.reading import from_file
from trialbox.tasks.discover import find_tasks

NAN, INF = float("nan"), float("inf")


@pytest.mark.parametrize(
    "expected, actual, options, same",
    [
        (1, True, {}, False),
        ([False], [0], {}, False),
        (None, 0, {}, False),
        ("1", 1, {}, False),
        (3, 3.0, {}, True),
        (0.3, 0.1 + 0.2, {}, True),
        (0.3, 0.1 + 0.2, {"tolerance": 0}, False),
        (0.0, 1e-17, {}, True),
        (6.6e-34, 0, {}, False),
        (10**12, 10**12 + 1, {}, False),
        (2**53 + 1, float(2**53), {}, False),
        (1.5, 10**400, {}, False),
        (1.0, 1.004, {"tolerance": 0.01}, True),
        (1.0, 1.02, {"tolerance": 0.01}, False),
        (NAN, NAN, {}, True),
        (1.0, NAN, {}, False),
        (INF, 1e308, {"tolerance": 0.5}, False),
        ({"a": 1}, {"a": 1, "b": None}, {}, False),
        ([1, 2], [2, 1], {}, False),
        ([1, 1, 2], [2, 2, 1], {"unordered": True}, False),
        ([[1, 2]], [[2, 1]], {"unordered": True}, False),
        ([[1.0, "a"], [1.0, "b"]], [[1.001, "a"], [0.999, "b"]], {"unordered": True, "tolerance": 0.01}, True),
    ],
)
def test_values(expected, actual, options, same):
    assert Comparison(**options).same_value(expected, actual) is same


@pytest.mark.parametrize(
    "expected, actual, options, same",
    [
        ("a\nb", "a \r\nb\n\n", {}, True),
        ("a\n", "a", {"exact": True}, False),
        ("a", " a", {}, False),
        ("a\nb", "a\n\nb", {}, False),
        ("a\nb", "b\na", {"unordered": True}, True),
        ("1.0", "1", {}, False),
        ("x=1.0", "x=1.001", {"tolerance": 0.01}, True),
        ("x=1.0", "y=1.0", {"tolerance": 0.01}, False),
    ],
)
def test_text(expected, actual, options, same):
    assert Comparison(**options).same_text(expected, actual) is same


DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=1), inner, max_size=2),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(DATA, max_size=5), st.randoms())
def test_unordered_forgives_the_order_and_nothing_else(items, random):
    shuffled = json.loads(json.dumps(random.sample(items, len(items))))
    assert Comparison(unordered=True).same_value(items, shuffled)
    assert not Comparison(unordered=True).same_value([*items, "one"], [*shuffled, "other"])


CASE = {"args": ["é\u2028"], "returns": None}
LINE = json.dumps(CASE, ensure_ascii=False)


def load(keys, changes=()):
    grader = {"kind": "cases", "function": "calc.py:add", **keys}
    return find_tasks([files.task(changes=task_file(grader) | dict(changes))])[0].load()


@pytest.mark.parametrize("name, text", [("c.jsonl", f"{LINE}\n\n{LINE}"), ("c.json", f"[\n{LINE},\n{LINE}]")])
def test_a_file_as_windows_saves_it(name, text):
    task = load({"file": f"hidden/{name}"}, {f"hidden/{name}": "\ufeff" + f"{text}\n\n".replace("\n", "\r\n")})
    assert [case for _, case in from_file(task, name)] == [CASE, CASE]


@pytest.mark.parametrize(
    "keys, changes, message",
    [
        ({}, {}, "give cases or a file"),
        ({"cases": [CASE], "command": "x"}, {}, "give function or command"),
        ({"cases": [CASE], "function": "add"}, {}, "as in 'calc.py:add'"),
        ({"cases": [CASE], "must_pass": 101}, {}, "must_pass"),
        ({"cases": [CASE], "weight": INF}, {}, "weight"),
        ({"cases": [{"args": []}]}, {}, "case 1: give returns or raises"),
        ({"cases": [CASE, {"return": 1}]}, {}, "case 2: unknown key 'return'. Did you mean 'returns'?"),
        ({"cases": [CASE | {"args": "a"}]}, {}, "args: must be a list"),
        ({"cases": [CASE | {"name": "a"}] * 2}, {}, "another case is named 'a'"),
        ({"cases": [CASE | {"kwargs": {"a": 1}}], "function": "a.js:f"}, {}, "JavaScript has no kwargs"),
        ({"cases": [CASE | {"args": [NAN]}], "function": "a.js:f"}, {}, "cannot hold NaN"),
        ({"cases": [{"stdin": "a"}], "function": None, "command": "x"}, {}, "give stdout, exit_code or both"),
        ({"file": "c.jsonl"}, {"workspace/c.jsonl": LINE}, "there is no file hidden/c.jsonl"),
        ({"file": "c.jsonl"}, {"workspace/d": LINE, "hidden/c.jsonl": LINE}, "shows the agent the answers"),
        ({"file": "c.jsonl"}, {"hidden/c.jsonl": f"{LINE}\n\n{{"}, "line 3: not JSON"),
        ({"file": "c.jsonl"}, {"hidden/c.jsonl": '{"returns": 1, "returns": 2}'}, "'returns' is given twice"),
        ({"file": "c.jsonl"}, {"hidden/c.jsonl": "\n"}, "there are no cases"),
        ({"file": "c.json"}, {"hidden/c.json": LINE}, "expected a list"),
        ({"file": "c.json"}, {"hidden/c.json": "[]".encode("utf-16")}, "not UTF-8"),
    ],
)
def test_bad_input(keys, changes, message):
    with pytest.raises(InputError) as error:
        load(keys, changes)
    assert message in str(error.value)
