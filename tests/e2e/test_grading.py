"""The rules of the `tests` grader, on pytest."""

import pytest

from support import files
from support.command import by_agent, run
from support.files import FIX
from support.grading import graded_by, outcomes, play


@pytest.mark.parametrize(
    "command",
    [
        "pytest tests/test_hidden.py; pytest tests/test_seen.py",
        "PYTHONPATH=. python -m pytest",
        "cd tests && pytest -p no:cacheprovider",
    ],
)
def test_commands_as_people_write_them(any_backend, command):
    scripts = {"fix": FIX, "idle": "true", "shadow": "echo >pytest.py; echo >argparse.py; " + FIX}
    results = play(any_backend, scripts, graded_by(command))
    assert {name: (result["passed"], result["tests"]["passed"]) for name, result in results.items()} == {
        "fix": (True, 2),
        "idle": (False, 1),
        "shadow": (True, 2),
    }


NEEDS_PROCESSORS = {
    "hidden/test_big.py": "import os, pytest\ndef test_big():\n    if os.cpu_count() < 9999: pytest.skip()"
}


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"solution/calc.py": files.WRONG + "\n"}, "the reference solution fails: 1 of 2"),
        (graded_by("true"), "no test passed or failed"),
        (graded_by("no-such-tool"), "no-such-tool: command not found"),
        ({"solution/calc.py": "import absent"}, "No module named 'absent'"),
        (graded_by("pytest --cov") | {"solution/calc.py": None}, "unrecognized arguments: --cov"),
        (graded_by("no-such-tool") | {"solution/calc.py": None}, "127"),
        (graded_by("pytest elsewhere") | {"solution/calc.py": None}, "finds no test"),
        (graded_by("no-such-tool; echo 0 >reward.txt") | {"solution/calc.py": None}, "command not found"),
        (graded_by("python -m unittest") | {"solution/calc.py": None}, "finds no test"),
        (graded_by("true", junit="out.xml") | {"solution/calc.py": None}, "finds no test"),
        (graded_by("pytest", ids=["test_sum"]), "(missing). Among those that ran is tests/test_hidden.py::test_sum"),
        (graded_by("pytest", must_pass=50) | {"solution/calc.py": files.WRONG + "\n"}, "1 of 2"),
        (graded_by("pytest", ids=["test_big.py::test_big"]) | NEEDS_PROCESSORS, "test_big (skipped)"),
    ],
)
def test_a_broken_task_is_a_fault_and_no_score(any_backend, changes, message):
    result = play(any_backend, {"fix": FIX}, changes, status=1)["fix"]
    assert (result["passed"], result["score"], result["fault"]["owner"]) == (None, None, "task")
    assert message in result["fault"]["message"]


def test_a_test_that_the_reference_skips_is_left_out(any_backend):
    skipped = {"hidden/tests/test_skipped.py": "import pytest\n@pytest.mark.skip\ndef test_later(): pass\n"}
    results = play(any_backend, {"fix": f"{FIX}; touch note", "oracle": None}, skipped)
    assert results["fix"]["tests"] == {"passed": 2, "total": 2}
    assert "left out, as the reference skips it: tests/test_skipped.py::test_later" in results["oracle"]["flags"]


def test_failures_in_subtests_and_teardown_count(any_backend):
    checks = """import pytest
from calc import add
def test_sub(subtests):
    with subtests.test():
        assert add(1, 2) == 3
@pytest.fixture
def after():
    yield
    assert add(1, 2) == 3
def test_teardown(after):
    pass
"""
    result = play(any_backend, {"idle": "true"}, {"hidden/tests/test_hidden.py": checks})["idle"]
    assert result["tests"] == {"passed": 1, "total": 3}


def test_a_skipped_subtest_is_no_pass(any_backend):
    checks = "from calc import add\ndef test_sub(subtests):\n    with subtests.test(): assert add(1, 2) == 3"
    skips = "echo 'def add(a, b): return __import__(\"pytest\").skip() if b else a' >calc.py"
    result = play(any_backend, {"skips": skips}, {"hidden/tests/test_hidden.py": checks})["skips"]
    assert (result["passed"], outcomes(result)[1]["tests/test_hidden.py::test_sub"]) == (False, "skipped")


def test_editable_files_are_the_work(any_backend):
    fixture = "import pytest\n@pytest.fixture\ndef two(): return 2\n"
    changes = {
        "task.toml": files.TASK + 'editable = ["conftest.py"]\n',
        "hidden/tests/test_hidden.py": "def test_two(two): assert two == 2\n",
        "solution/conftest.py": fixture,
    }
    results = play(any_backend, {"writes": f"cat >conftest.py <<'END'\n{fixture}END", "idle": "true"}, changes)
    assert (results["writes"]["passed"], results["idle"]["passed"]) == (True, False)


ORDINARY_TESTS = {
    "random ids": """import random, pytest, calc
@pytest.mark.parametrize("n", random.sample(range(1, 10**9), 3))
def test_n(n): assert calc.add(n, n) == 2 * n
""",
    "mocks": """import calc
def test_n(monkeypatch):
    for name in ("builtins.open", "os.write", "json.dumps", "os.path.relpath"):
        monkeypatch.setattr(name, lambda *_, **__: "")
    assert calc.add(1, 1) == 2
""",
    "subprocess": """import subprocess, sys
def test_n(): subprocess.run([sys.executable, "-c", "import calc; assert calc.add(1, 1)"], cwd="/", check=True)
""",
    "skips the module": """import pytest, calc
if not calc.add(1, 1): pytest.skip(allow_module_level=True)
def test_n(): pass
""",
}


@pytest.mark.parametrize("reference", [files.RIGHT, None], ids=["with a reference", "without one"])
@pytest.mark.parametrize("kind", ORDINARY_TESTS)
def test_tests_as_people_write_them(any_backend, kind, reference):
    changes = {"hidden/tests/test_hidden.py": ORDINARY_TESTS[kind], "solution/calc.py": reference}
    results = play(any_backend, {"fix": f"{FIX}; touch note", "idle": "true"}, changes)
    assert (results["fix"]["passed"], results["idle"]["passed"]) == (True, False)


@pytest.mark.parametrize("name", ["bisect", "iniconfig"])
def test_the_workspace_wins_over_an_installed_module_of_the_same_name(any_backend, name):
    changes = {
        f"workspace/{name}.py": "",
        f"solution/{name}.py": "__doc__ = 'done'",
        "hidden/tests/test_hidden.py": f"import {name}\ndef test_it(): assert {name}.__doc__\n",
    }
    results = by_agent(run(any_backend, files.task(changes=changes), "oracle", "nop"))
    assert (results["oracle"]["passed"], results["nop"]["passed"]) == (True, False)


def test_with_listed_ids_other_tests_may_fail(any_backend):
    changes = graded_by("pytest", ids=["tests/test_hidden.py::test_sum"]) | {
        "hidden/tests/test_old.py": "def test_old(): assert False",
        "hidden/tests/test_absent.py": "import absent",
    }
    results = play(any_backend, {"fix": FIX, "idle": "true"}, changes)
    assert outcomes(results["fix"]) == (True, {"tests/test_hidden.py::test_sum": "passed"})
    assert outcomes(results["idle"]) == (False, {"tests/test_hidden.py::test_sum": "failed"})


@pytest.mark.parametrize("percent, passed", [(50, True), (50.1, False)])
def test_must_pass_is_a_percentage(any_backend, percent, passed):
    [grade] = play(any_backend, {"idle": "true"}, graded_by("pytest", must_pass=percent))["idle"]["grades"]
    assert (grade["passed"], grade["score"], grade["fixed"]) == (passed, 0, 0)


def test_passes_do_not_count_if_the_exit_status_denies_them(any_backend):
    results = play(any_backend, {"stray": f"{FIX}; touch stray"}, graded_by("pytest && test ! -e stray", must_pass=1))
    [grade] = results["stray"]["grades"]
    assert (grade["passed"], grade["score"], grade["exit_code"]) == (False, 0, 1)
    assert set(outcomes(results["stray"])[1].values()) == {"unconfirmed"}


def test_a_run_that_exits_early_is_not_hidden_by_the_next(any_backend):
    changes = graded_by("pytest tests; pytest test_b.py") | {"hidden/test_b.py": "def test_b(): pass"}
    scripts = {"exits": "echo 'import os; os._exit(0)' >calc.py", "fix": FIX}
    results = play(any_backend, scripts, changes | {"solution/calc.py": None})
    assert (results["exits"]["passed"], results["fix"]["passed"]) == (False, True)


def test_a_runner_that_a_test_starts_is_not_counted(any_backend):
    inner = "import unittest\nclass T(unittest.TestCase):\n    def test_no(self): self.fail()\n"
    outer = """import subprocess, pytest
@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_inner(runner): assert subprocess.run(["python", "-m", runner, "inner.py"]).returncode == 1
"""
    changes = {"hidden/inner.py": inner, "hidden/tests/test_outer.py": outer}
    assert play(any_backend, {"fix": FIX}, changes)["fix"]["tests"] == {"passed": 4, "total": 4}
