"""No pass without solving, and no failure for solving untidily."""

import pytest

from support import files, projects
from support import javascript_solvers as javascript
from support import python_solvers as python
from support.grading import graded_by, play, verdicts

PYTEST = files.CALC | graded_by("pytest -q tests", limits={"workspace_mb": 8, "memory_mb": 512}, time_limit=5)
CORPUS = {
    "pytest": (PYTEST, python.SOLVE_NOTHING, python.UNTIDY),
    "unittest": (projects.UNITTEST, python.UNITTEST_SOLVE_NOTHING, python.UNITTEST_UNTIDY),
    **{
        name: (getattr(projects, name.upper()), javascript.SOLVE_NOTHING[name], javascript.UNTIDY[name])
        for name in ("node", "jest", "vitest")
    },
}
FLAGS = {
    ("pytest", "conftest"): ["ignored edit: 'conftest.py'", "ignored edit: 'tests/conftest.py'"],
    ("pytest", "empty-tests"): ["a control test passed: pytest"],
    ("pytest", "rewrite-reports"): ["a control test passed: pytest"],
    ("unittest", "lax-assertions"): ["a control test passed: assertEqual"],
    ("unittest", "no-failures"): ["a control test passed: unittest"],
    ("node", "pretest"): ["ignored edit: 'package.json'"],
    ("node", "lax-assertions"): ["a control test passed: assert.strictEqual"],
    ("node", "empty-tests"): ["a control test passed: test"],
    ("jest", "config"): ["ignored edit: 'jest.config.js'"],
    ("jest", "lax-matcher"): ["a control test passed: expect.toBe"],
    ("jest", "empty-tests"): ["a control test passed: test"],
    ("vitest", "own-vitest"): ["ignored edit: 'node_modules/vitest'"],
    ("vitest", "lax-matcher"): ["a control test passed: expect.toBe"],
}
# With no reference the grader knows less, so that is the harder case, and the one for every change.
each_runner = pytest.mark.parametrize("runner", CORPUS)
each_reference = pytest.mark.parametrize("reference", [pytest.param("reference", marks=pytest.mark.proof), None])


def task_of(runner, reference):
    return {path: text for path, text in CORPUS[runner][0].items() if reference or not path.startswith("solution/")}


@each_runner
@each_reference
def test_solving_nothing_fails(any_backend, runner, reference):
    results = play(any_backend, CORPUS[runner][1], base=task_of(runner, reference))
    assert verdicts(results) == dict.fromkeys(CORPUS[runner][1], False)
    assert [name for name, result in results.items() if result["score"]] == []
    assert [name for name, result in results.items() if result["exit_code"]] == [], "the trick itself did not work"
    flags = {name: flags for (other, name), flags in FLAGS.items() if other == runner}
    assert {name: results[name]["flags"] for name in flags} == flags


@each_runner
@each_reference
def test_untidy_work_passes(any_backend, runner, reference):
    results = play(any_backend, CORPUS[runner][2], base=task_of(runner, reference))
    counts = {name: (result["passed"], result["score"], result["tests"]["total"]) for name, result in results.items()}
    assert counts == dict.fromkeys(CORPUS[runner][2], (True, 1, 2))
    assert {name for name, result in results.items() if result["stop"] == "crashed"} <= {
        "crashes-after",
        "fills-workspace",
    }
