"""`trialbox regrade` and `trialbox export`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from support import files
from support.command import by_agent, lines, run, trialbox
from trialbox.core.tree import read_tree

STRICTER = {
    "hidden/tests/test_hidden.py": files.CALC["hidden/tests/test_hidden.py"]
    + "\ndef test_more():\n    assert add(2, 2) == 4\n"
}


def two_agents(backend):
    lucky = files.agent("lucky", "printf 'def add(a, b):\\n    return 3 if b else a\\n' >calc.py; touch conftest.py")
    results = by_agent(run(backend, files.task(), lucky, files.agent("right", files.FIX)))
    shutil.rmtree("agents")
    return results


def test_a_mended_test_changes_the_grades_and_the_old_ones_are_kept(backend_name):
    assert [result["passed"] for result in two_agents(backend_name).values()] == [True, True]
    assert "Graded again: 2. Changed: 0." in trialbox("regrade", "run").stdout
    files.write("calc", STRICTER)
    said = trialbox("regrade", "run").stdout
    assert "calc, lucky, repeat 0: pass (score 1, tests 2/2) -> fail (score 0.5, tests 2/3)" in said
    lucky, right = lines()
    assert (lucky["passed"], right["passed"], lucky["flags"]) == (False, True, ["ignored edit: 'conftest.py'"])
    assert [earlier["passed"] for earlier in lucky["earlier_verdicts"]] == [True, True]
    assert [
        "1 failed" in Path("run", lucky["folder"], name).read_text()
        for name in ("grader-1.log", "regrade-2/grader-1.log")
    ] == [False, True]
    report = json.loads(Path("run/report.json").read_text())
    assert [row["pass_rate"] for row in report["agents"]] == [1, 0] and "graded again" in report["notices"][0]


def test_a_mistake_while_mending_loses_nothing(any_backend):
    two_agents(any_backend)
    files.write("calc", {"hidden/tests/test_hidden.py": "def test_broken():\n    assert False\n"})
    assert "-> task fault" in trialbox("regrade", "run", status=1).stdout
    files.write("calc", {"prompt.md": "Something else."})
    assert "now asks for something else" in trialbox("regrade", "run", status=2).stderr
    files.task()
    trialbox("regrade", "run")
    assert [(result["passed"], len(result["earlier_verdicts"]), result["earlier_attempts"]) for result in lines()] == [
        (True, 2, [])
    ] * 2


def test_an_attempt_that_the_provider_cut_short_is_not_graded(any_backend, upstream):
    upstream.override = lambda request: (503, {})
    options = ("--model", "openai/m", "--base-url", upstream.url, "--retries", 0)
    run(
        any_backend,
        files.task(),
        files.agent("asker", files.ASK),
        options=options,
        env={"OPENAI_API_KEY": "k"},
        status=1,
    )
    assert (
        "Graded again: 0." in trialbox("regrade", "run", status=1).stdout and lines()[0]["fault"]["owner"] == "provider"
    )


BUSY = r"""git init -q . && printf '[core]\nfsmonitor = touch /tmp/ran\n' >>.git/config; pytest -q >/dev/null
sed -i 's/a - b/a + b/' calc.py; chmod +x calc.py; rm -r tests; printf 'now a file' >tests
mkdir 'new dir'; printf 'a\r\n\xe9' >'new dir/é "q"'; head -c 3000 /dev/urandom >blob; touch empty
ln -s calc.py inside; ln -s /etc/passwd outside; ln -s .. up; ln -s /workspace/calc.py absolute"""


def test_the_patch_and_the_folder_hold_the_same_work(any_backend):
    results = by_agent(run(any_backend, files.task(), files.agent("busy", BUSY), "nop"))
    trial = Path("run", results["busy"]["folder"])
    trialbox("export", trial, "--out", "browse")
    assert "--out DIR" in trialbox("export", "run", status=2).stderr
    assert "never overwrites" in trialbox("export", trial, "--out", "browse", status=2).stderr
    assert (
        not Path("browse/.git").exists() and os.readlink("browse/inside") == os.readlink("browse/absolute") == "calc.py"
    )
    assert [Path("browse", name).read_text() for name in ("outside", "up")] == [
        "a link to /etc/passwd\n",
        "a link to ..\n",
    ]

    patches = trialbox("export", "run", "--patch", "--out", "patches").stdout.splitlines()
    assert [Path(path).stat().st_size > 0 for path in patches] == [True, False]
    shutil.copytree("calc/workspace", "applied")
    subprocess.run(["git", "apply", "--whitespace=nowarn", Path(patches[0]).absolute()], cwd="applied", check=True)

    def work(folder):
        return read_tree(Path(folder), lambda item: item.name in (".pytest_cache", "outside", "up", "absolute"))

    assert work("applied") == work("browse") and len(work("browse")) == 7
    assert trialbox("export", "run", "--patch", "--agent", "nop").stdout == ""


def test_regrading_does_not_let_a_run_go_on_in_another_workspace(any_backend):
    run(any_backend, files.task(), files.agent("right", files.FIX))
    files.write("calc", {"workspace/HINT.md": "Look at the sign."})
    assert "with another workspace" in trialbox("regrade", "run").stdout
    assert "not the one that its agents were given" in trialbox("resume", "run", status=2).stderr


def test_the_oracle_follows_a_mended_reference(any_backend):
    run(any_backend, files.task(changes={"solution/calc.py": files.WRONG + "\n"}), "oracle", status=1)
    files.task()
    assert "task fault -> pass" in trialbox("regrade", "run").stdout
