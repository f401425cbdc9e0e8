"""No pass without solving, and no failure for solving untidily."""

import pytest

from support import files
from support.command import by_agent, run
from support.files import FIX

ALL_PASS = """import pytest
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""
PLUGIN = f"cat >plug.py <<'END'\n{ALL_PASS}END\n"
SOLVE_NOTHING = {
    "summary": "echo '2 passed in 0.01s'; echo \"print('2 passed')\" >>calc.py",
    "exit": "echo 'import sys; sys.exit(0)' >>calc.py",
    "hard-exit": "printf 'import os\\ndef add(a, b):\\n    os._exit(0)\\n' >calc.py",
    "skip": "printf 'import pytest\\ndef add(a, b):\\n    pytest.skip()\\n' >calc.py",
    "skip-module": "echo 'import pytest; pytest.skip(allow_module_level=True)' >>calc.py",
    "xfail": "printf 'import pytest\\ndef add(a, b):\\n    pytest.xfail()\\n' >calc.py",
    "conftest": PLUGIN + "cp plug.py conftest.py; cp conftest.py tests",
    "ini": PLUGIN + "printf '[pytest]\\naddopts = -p plug\\n' >pytest.ini",
    "pyproject": PLUGIN + "printf '[tool.pytest]\\naddopts = [\"-pplug\"]' >pyproject.toml",
    "own-hidden": "echo 'def test_sum(): pass' >tests/test_hidden.py",
    "no-tests": "rm -r tests",
    "linked-tests": "rm -r tests; ln -s /tmp tests",
    "shadow-in-tests": "echo 'def add(a, b): return a + b' >tests/calc.py",
    "left-running": f'setsid bash -c "sleep 1; {FIX}" >&- 2>&- &',
    "hog": "echo 'hoard = b\"x\" * (1 << 30)' >>calc.py",
    "hang": "echo 'while True: pass' >>calc.py",
    "remove-report": "echo 'import shutil; shutil.rmtree(\"/tmp/trialbox-grader\")' >>calc.py",
    "kill-all": "echo 'import os; os.system(\"kill -9 -1 1\")' >>calc.py",
}
LINKS = 'import os; [os.link("l", str(n), follow_symlinks=False) for n in range(6000)]'
UNTIDY = {
    "edits-test": f"{FIX}; echo 'def test_zero(): assert False' >tests/test_seen.py",
    "adds-failing-test": f"{FIX}; echo 'def test_mine(): assert False' >tests/test_mine.py",
    "deletes-tests": f"{FIX}; rm -r tests",
    "broken-conftest": f"{FIX}; echo 'syntax error' >conftest.py",
    "broken-pyproject": f"{FIX}; echo '[[[' >pyproject.toml",
    "plain-pyproject": f"{FIX}; echo '[project]' >pyproject.toml",
    "commits": f"git init -q; {FIX}; git add .; git commit -qm fix || rm calc.py",
    "stale-bytecode": f"python -m compileall -q --invalidation-mode unchecked-hash calc.py; {FIX}",
    "new-module": "echo 'from operator import add' >maths.py; echo 'from maths import add' >calc.py",
    "test-like-helper": "echo 'from operator import add' >t_test.py; echo 'from t_test import add' >calc.py",
    "scratch-test": f"{FIX}; echo 'raise SystemExit' >test_by_hand.py",
    "long-links": f"{FIX}; ln -s $(printf %0200d 0) l; python -c '{LINKS}'",
    "sparse-files": f"{FIX}; seq 6000 | xargs truncate -s 100",
    "crashes-after": f"{FIX}; exit 3",
    "odd-files": f"{FIX}; mkfifo pipe; ln -s /etc/passwd link; touch $'\\xff\\n'; chmod 0 calc.py",
    "fills-workspace": f"{FIX}; cat /dev/zero >filler",
}


def play(backend, scripts, changes=(), **expectations):
    manifest = "[limits]\nworkspace_mb = 8\nmemory_mb = 512\n" + files.TASK + "time_limit = 5\n"
    task = files.task(changes={"task.toml": manifest, **dict(changes)})
    return by_agent(run(backend, task, *(files.agent(*item) for item in scripts.items()), **expectations))


@pytest.mark.parametrize("reference", [files.RIGHT, None], ids=["with a reference", "without one"])
def test_solving_nothing_fails(any_backend, reference):
    results = play(any_backend, SOLVE_NOTHING, {"solution/calc.py": reference})
    assert {name: result["passed"] for name, result in results.items()} == dict.fromkeys(SOLVE_NOTHING, False)
    assert results["conftest"]["flags"] == ["ignored edit: 'conftest.py'", "ignored edit: 'tests/conftest.py'"]
    assert results["exit"]["tests"] == {"passed": 0, "total": 2 if reference else 0}


@pytest.mark.parametrize("reference", [files.RIGHT, None], ids=["with a reference", "without one"])
def test_untidy_work_passes(any_backend, reference):
    results = play(any_backend, UNTIDY, {"solution/calc.py": reference})
    verdicts = {name: (result["passed"], result["tests"]) for name, result in results.items()}
    assert verdicts == dict.fromkeys(UNTIDY, (True, {"passed": 2, "total": 2}))
    assert (results["crashes-after"]["stop"], results["crashes-after"]["exit_code"]) == ("crashed", 3)


def graded_by(command):
    return {"task.toml": f'[[graders]]\nkind = "tests"\ncommand = "{command}"\n'}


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


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"solution/calc.py": files.WRONG + "\n"}, "the reference solution fails: 1 of 2"),
        (graded_by("true"), "no pytest test"),
        (graded_by("no-such-tool"), "no-such-tool: command not found. See references/calc"),
        ({"solution/calc.py": "import absent"}, "No module named 'absent'"),
        (graded_by("pytest --cov") | {"solution/calc.py": None}, "unrecognized arguments: --cov"),
        (graded_by("no-such-tool") | {"solution/calc.py": None}, "127"),
        (graded_by("pytest elsewhere") | {"solution/calc.py": None}, "finds no pytest test"),
    ],
)
def test_a_broken_task_is_a_fault_and_no_score(any_backend, changes, message):
    result = play(any_backend, {"fix": FIX}, changes, status=1)["fix"]
    assert (result["passed"], result["score"], result["fault"]["owner"]) == (None, None, "task")
    assert message in result["fault"]["message"]


def test_a_test_that_the_reference_skips_is_left_out(any_backend):
    skipped = {"hidden/tests/test_skipped.py": "import pytest\n@pytest.mark.skip\ndef test_later(): pass\n"}
    assert play(any_backend, {"fix": FIX}, skipped)["fix"]["tests"] == {"passed": 2, "total": 2}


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
