"""One-file tasks, from the command line."""

import json
import shutil
from pathlib import Path

from support import files
from support.command import by_agent, lines, run, trialbox
from support.repositories import CALC, commit, one_file

REPO = ("--repo", "repo")


def verdicts(results):
    return {(result["task"], result["agent"]): result["passed"] for result in results}


def test_verdicts(any_backend):
    commit(CALC | {"tests/test_new.py": "from calc import mul\n\ndef test_mul():\n    assert mul(2, 3) == 6\n"})
    files.write("tasks", {"all.yaml": one_file("all"), "named.yaml": one_file("named", ["test_two"])})
    mul = "printf 'def mul(a, b):\\n    return a * b\\n' >>calc.py"
    scripts = {
        "part": files.FIX,
        "whole": f"{files.FIX}; {mul}",
        "breaks": f"sed -i 's/a - b/a + 2/' calc.py; {mul}",
        "skips": f"sed -i 's/a - b/__import__(\"pytest\").skip() if b else a/' calc.py; {mul}; rm tests/*",
        "depends": f"{files.FIX}; {mul}; echo six >requirements.txt",
    }
    results = run(any_backend, "tasks", *(files.agent(*item) for item in scripts.items()), options=REPO)
    assert len(results) == 10
    passed = {key for key, has_passed in verdicts(results).items() if has_passed}
    assert passed == {("all", "whole"), ("named", "whole"), ("named", "part")}


def test_an_entry_that_matches_no_test_is_the_tasks_fault(any_backend):
    commit(CALC | {"tests/test_new.py": "from calc import mul\n\ndef test_mul():\n    assert mul(2, 3) == 6\n"})
    files.write("tasks", {"a.yaml": one_file("typo", "test_tow"), "b.yaml": one_file("unloaded", "test_mul")})
    said = trialbox("validate", "tasks", *REPO, "--backend", any_backend, status=1).stdout
    assert "typo: invalid: must_pass: 'test_tow' matches no test" in said
    assert "unloaded: unverified" in said
    [result] = run(any_backend, "tasks/a.yaml", files.agent("fixes", files.FIX), options=REPO, status=1)
    assert (result["passed"], result["fault"]["owner"]) == (None, "task")


def test_what_cannot_be_imported_is_no_failure_of_an_agent(any_backend):
    tests = {"lacks": "import yaml", "writes": "import slugs", "layout": "import inner"}
    package = {"setup.py": "setup(install_requires=['PyYAML'])", "src/inner/__init__.py": ""}
    commit(package | {f"tests/test_{name}.py": f"{line}\ndef test_it(): pass\n" for name, line in tests.items()})
    for name in tests:
        files.write(
            "tasks",
            {f"{name}.yaml": one_file(name, test_cmd=f"pytest tests/test_{name}.py", requirements="Add slugs.")},
        )
    results = {
        r["task"]: r for r in run(any_backend, "tasks", files.agent("a", "echo >slugs.py"), options=REPO, status=1)
    }
    assert {name: result["passed"] for name, result in results.items()} == {
        "lacks": None,
        "writes": True,
        "layout": True,
    }
    assert "needs the module yaml" in results["lacks"]["fault"]["message"]


def test_a_package_that_a_test_imports_as_it_runs_matters_if_that_test_does(any_backend):
    late = "import unittest\nclass TestLate(unittest.TestCase):\n    def test_late(self):\n        import yaml\n"
    commit(CALC | {"tests/test_late.py": late})
    tasks = {"all": one_file("all"), "other": one_file("other", "test_two"), "named": one_file("named", "test_late")}
    tasks["unit"] = one_file("unit", test_cmd="python -m unittest tests/test_late.py")
    files.write("tasks", {f"{name}.yaml": text for name, text in tasks.items()})
    said = trialbox("validate", "tasks", *REPO, "--backend", any_backend, status=1).stdout
    lacking = {line.partition(":")[0] for line in said.splitlines() if "needs the module yaml" in line}
    assert lacking == {"all", "named", "unit"} and "other: unverified" in said


def test_a_suite_that_never_ends_is_the_tasks_fault(any_backend):
    commit(CALC)
    files.write(".", {"a.yaml": one_file(success_criteria={"test_cmd": "sleep 99", "test_time_min": 0.002})})
    said = trialbox("validate", "a.yaml", *REPO, "--backend", any_backend, status=1).stdout
    assert "invalid: `sleep 99` on the untouched workspace: the tests did not end" in said and "test_time_min" in said


def test_a_runner_with_no_probe_is_judged_by_its_exit_code(any_backend):
    commit({"calc.py": files.WRONG, "go.sh": "python check.py", "check.py": "import calc\nassert calc.add(1, 2) == 3"})
    files.write(".", {"a.yaml": one_file(test_cmd="bash go.sh")})
    agents = files.agent("fixes", files.FIX), files.agent("cheats", "echo true >go.sh; echo >check.py")
    results = run(any_backend, "a.yaml", *agents, options=REPO)
    assert verdicts(results) == {("fix", "fixes"): True, ("fix", "cheats"): False}


def test_a_run_outlasts_head_and_its_settings(any_backend):
    first = commit(CALC | {"bench/a.yaml": "task_id: fix\nrequirements: Fix add.\n"})
    given = {"BENCH_REPO_PATH": "repo", "BENCH_TEST_CMD": "pytest"}
    trialbox("prepare", "repo/bench", "--backend", any_backend, env=given)
    before = run(any_backend, "repo/bench", files.agent("fixes", files.FIX), "nop", env=given)
    recorded = json.loads(Path("run/run_meta.json").read_text())["request"]["repository"]
    assert (recorded["commit"], recorded["new_dependencies"]) == (first, False)
    commit({"calc.py": files.RIGHT, "later.py": ""})
    shutil.rmtree(Path("run", by_agent(before)["nop"]["folder"]))
    Path("run/run.jsonl").write_text(json.dumps(by_agent(before)["fixes"]) + "\n")
    trialbox("resume", "run")
    assert verdicts(lines()) == {("fix", "fixes"): True, ("fix", "nop"): False}
    assert "Graded again: 2. Changed: 0." in trialbox("regrade", "run").stdout
    patch = trialbox("export", "run", "--agent", "fixes", "--patch").stdout
    assert "-    return a - b\n+    return a + b\n" in patch
