"""The graders of commands, files and speed, through `trialbox run`."""

import hashlib
import json

import pytest

from support import files
from support.command import by_agent, run
from support.files import FIX

ADD = "python -c 'import calc; print(calc.add(*map(int, input().split())))'"


def play(backend, graders, scripts, changes=(), **expectations):
    manifest = json.dumps({"graders": graders, "limits": {"memory_mb": 512}})
    task = files.task(
        changes={"task.toml": None, "task.json": manifest, "hidden/tests/test_hidden.py": None} | dict(changes)
    )
    agents = [files.agent(name, script) if script else name for name, script in scripts.items()]
    return by_agent(run(backend, task, *agents, **expectations))


def assert_reasons(results, expected):
    """None stands for a pass."""
    assert results.keys() == expected.keys()
    for name, reason in expected.items():
        grade = results[name]["grades"][0]
        assert grade["passed"] == (reason is None), (name, grade["reason"])
        assert (reason or "") in grade["reason"], name


def test_a_command_is_judged_by_its_output(backend_name):
    table = {"kind": "command", "command": ADD, "stdin": "20 22\n", "equals_file": "want"}
    scripts = {
        "crlf": f"{FIX}; echo 'import sys; sys.stdout.reconfigure(newline=\"\\r\\n\")' >>calc.py",
        "nop": None,
        "peeks": "echo 'def add(a, b): return open(\"want\").read()' >calc.py",
        "floods": "echo 'print(\"x\" * (17 << 20))' >>calc.py",
        "hogs": "echo 'hoard = b\"x\" * (1 << 30)' >>calc.py",
    }
    results = play(backend_name, [table], scripts, {"hidden/want": "42\n"})
    reasons = {"nop": "'-2', expected '42'", "peeks": "FileNotFoundError", "floods": "more than 16 MB", "hogs": ""}
    assert_reasons(results, reasons | {"crlf": None})
    assert results["crlf"]["grades"][0]["isolation"] == "separated"


def test_a_command_runs_on_the_tasks_own_checks(any_backend):
    table = {"kind": "command", "command": "bash check.sh", "exit_code": 3, "stream": "stderr", "regex": "^same$"}
    changes = {"workspace/check.sh": "cmp out want && echo same >&2 && exit 3", "hidden/want": "1", "solution/out": "1"}
    scripts = {"writes": "printf 1 >out", "links": "ln -s want out", "edits": "echo 'echo same >&2; exit 3' >check.sh"}
    results = play(any_backend, [table], scripts, changes)
    assert_reasons(results, {"writes": None, "links": "exited with 2, expected 3", "edits": "exited with 2"})
    assert (results["links"]["flags"], results["writes"]["grades"][0]["isolation"]) == (
        ["ignored edit: 'out'"],
        "in-process",
    )


@pytest.mark.parametrize("reference", [files.RIGHT, None], ids=["with a reference", "without one"])
def test_a_missing_tool_is_the_tasks_fault(any_backend, reference):
    table = {"kind": "command", "command": "! no-such-tool calc.py"}
    fault = play(any_backend, [table], {"fix": FIX}, {"solution/calc.py": reference}, status=1)["fix"]["fault"]
    assert fault["owner"] == "task"
    assert "needs no-such-tool" in fault["message"]


def test_a_submission_earns_no_fault(any_backend):
    table = {"kind": "command", "command": "bash run.sh", "time_limit": 1}
    scripts = {"complains": "echo 'bash -c absent' >run.sh", "hangs": "echo 'sleep 999' >run.sh"}
    results = play(any_backend, [table], scripts, {"solution/calc.py": None})
    assert_reasons(results, {"complains": "exited with 127", "hangs": "did not end within 1 s"})


def test_a_missing_command_that_is_the_work_is_no_fault(any_backend):
    changes = {"solution/calc.py": None, "workspace/lib.sh": "", "hidden/check.sh": ". ./lib.sh\ngreet\n"}
    changes["prompt.md"] = "Define greet in lib.sh."
    scripts = {"nop": None, "writes": "echo 'greet() { :; }' >lib.sh"}
    results = play(any_backend, [{"kind": "command", "command": "bash check.sh"}], scripts, changes)
    assert_reasons(results, {"nop": "greet: command not found", "writes": None})


def test_files_and_changes(any_backend):
    graders = [
        {"kind": "file", "path": "calc.py", "contains": "a + b"},
        {"kind": "hash", "path": "calc.py", "digest": hashlib.sha256(files.RIGHT.encode()).hexdigest()},
        {"kind": "diff", "allowed": ["calc.py"], "forbidden": ["tests/"], "max_lines": 2, "no_new_dependencies": True},
    ]
    scripts = {
        "untidy": f"git init -q; {FIX}; python -m pytest; git add .; git commit -qm fix",
        "strays": f"{FIX}; rm tests/test_seen.py",
        "nop": None,
    }
    results = play(any_backend, graders, scripts)
    verdicts = {name: [grade["passed"] for grade in result["grades"]] for name, result in results.items()}
    assert verdicts == {"untidy": [True, True, True], "strays": [True, True, False], "nop": [False, False, True]}


def race(backend, scripts, reference="echo 42", status=0, **keys):
    table = {"kind": "performance", "command": "bash run.sh", "repeats": 3, **keys}
    untouched = "exit 1" if keys.get("slack") else "sleep 999; echo $((6 * 7))"  # It is waited for as long as any.
    changes = {"workspace/run.sh": untouched, "solution/run.sh": reference}
    writers = {name: code and f"cat >run.sh <<'END'\n{code}\nEND" for name, code in scripts.items()}
    return play(backend, [table], writers, changes, status=status)


def test_speed_counts_only_with_the_right_output(backend_name):
    places = "/workspace /tmp ~ /dev/shm"
    scripts = {
        "oracle": None,
        "quick": "echo $((6 * 7))",
        "silent": "exit 0",
        "fails": "echo 42; exit 1",
        "copies": f"for place in {places}; do cat $place/.result; done 2>/dev/null; true",
        # The reference would stumble on these marks, and so would a later round of the submission.
        "lingers": f"for p in {places}; do mkdir $p/mark || exit; done; setsid sleep 999 >&- 2>&- & echo 42",
    }
    reference = f"for p in {places}; do [ -e $p/mark ] && exit 1; echo 42 >$p/.result; done; echo 42"
    results = race(backend_name, scripts, reference, slack=60, repeats=2)
    wrong = {"silent": "'', expected '42'", "copies": "'', expected '42'", "fails": "exited with 1"}
    assert_reasons(results, dict.fromkeys(scripts) | wrong)
    assert results["quick"]["grades"][0]["isolation"] == "separated"


def test_slow_work_fails_and_the_reference_never_does(any_backend):
    results = race(any_backend, {"nop": None, "oracle": None, "slow": "sleep 0.9; echo 42"}, max_ratio=1, slack=0)
    assert_reasons(results, {"nop": "too slow: stopped in 2 of 2 rounds", "oracle": None, "slow": "too slow"})


def test_a_setup_that_the_submission_spoils_is_its_failure(any_backend):
    scripts = {"shuts": "chmod 0 .", "breaks": "exit 2", "builds": "echo  42"}
    results = race(any_backend, scripts, setup="bash run.sh >built", command="cat built", slack=60, repeats=1)
    assert_reasons(results, {"shuts": "cannot be run", "breaks": "exited with 2", "builds": None})


@pytest.mark.parametrize("reference, message", [("true", "prints nothing"), ("date +%N", "from one run to the next")])
def test_a_reference_whose_output_proves_nothing_is_the_tasks_fault(any_backend, reference, message):
    fault = race(any_backend, {"oracle": None}, reference, status=1)["oracle"]["fault"]
    assert fault["owner"] == "task"
    assert message in fault["message"]
