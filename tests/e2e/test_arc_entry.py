"""The reference adapter, and arc pack and check."""

import json
from pathlib import Path

import pytest

from support import files
from support.command import log, run, trialbox
from trialbox import assets

COUNTER = assets.DATASETS / "web" / "counter"
SOLVE = ("--model", "scripted/solve")


def arc(backend, *arguments, status=0):
    return trialbox("arc", *arguments, "--backend", backend, status=status).stdout


def packed_and_graded(backend):
    assert "starts in a clean sandbox" in arc(backend, "pack", assets.ADAPTERS / "arc", "--out", "entry.zip")
    as_in_check = ("--arc-call", "newest", "--time-limit", 300)  # So that the task is validated once for both.
    [result] = run(backend, COUNTER, "entry.zip", options=(*SOLVE, *as_in_check))
    assert (result["passed"], result["exit_code"], result["flags"]) == (True, 0, [])
    assert result["grades"][0]["web"]["platform"]["score"] == 100
    assert "smoke test: passed" in log(result) and log(result) == log(result, "stderr.log")
    assert "3 of 3 done, commit: REQ-3 (implement)" in log(result, "progress.log")


@pytest.mark.proof
def test_the_reference_adapter_is_packed_and_graded_from_its_zip(any_backend):
    packed_and_graded(any_backend)


@pytest.mark.proof
def test_the_same_on_docker(docker):
    packed_and_graded(docker)


def test_it_leaves_an_ordinary_task_alone_but_for_the_work(any_backend):
    task = files.task(changes={"task.toml": files.TASK + '[[graders]]\nkind = "diff"\nallowed = ["calc.py"]\n'})
    trialbox("arc", "new", "mine", "--agent", "basic")
    assert [result["passed"] for result in run(any_backend, task, "arc", "mine", options=SOLVE)] == [True, True]


@pytest.mark.proof
@pytest.mark.parametrize("agent", ["codex", "claudecode", "opencode", "gemini", "kimi", "mini-swe-agent"])
def test_it_drives_each_shipped_agent(any_backend, agent):
    trialbox("arc", "new", "mine", "--agent", agent)
    assert "counter on the scripted model: pass" in arc(any_backend, "check", "mine")


@pytest.mark.proof
def test_it_asks_for_repairs_and_fails_with_nothing_to_hand_in(any_backend):
    [result] = run(any_backend, COUNTER, "arc", options=("--model", "scripted/idle"))
    assert (result["exit_code"], log(result).count("smoke test: the deliverable lacks frontend/ and backend/")) == (
        1,
        3,
    )


def test_a_zip_that_does_not_start_is_not_written(any_backend):
    adapter = {"main.py": "import tools\n", "tools.py": "\nimport left_at_home\n", "requirements.txt": ""}
    said = arc(any_backend, "pack", files.write("mine", adapter), status=1)
    assert "tools.py:2 imports left_at_home" in said and "ModuleNotFoundError" in said and not Path("mine.zip").exists()


def test_needing_the_older_variables_is_named_whatever_is_set_for_real_runs(any_backend):
    files.write("mine", {"main.py": "import os\nos.environ['MODEL']\n", "requirements.txt": ""})
    for_real_runs = "BENCHMARK_DRIVER_MODEL=openai/m\nTRIALBOX_CLUSTER=nowhere\nTRIALBOX_REQUIREMENTS=r.md\n"
    Path(".env").write_text(for_real_runs + "TRIALBOX_ALLOW_NEW_DEPENDENCIES=1\n")
    assert "warning: it needs variables that the newest platform no longer sets" in arc(any_backend, "pack", "mine")


TRAPPED = """import socket, time
import yaml
try:
    import optional
except ImportError:
    pass
with socket.create_server(("127.0.0.1", 3000)):
    time.sleep(1.5)
"""


def test_check_warns_of_the_adapters_traps_and_fails_without_an_app(any_backend):
    files.write("mine", {"main.py": TRAPPED, "requirements.txt": "", "examples/unused.py": "import unused"})
    said = arc(any_backend, "check", "mine", status=1)
    imports, port = (line for line in said.splitlines() if line.startswith("warning: "))
    assert "main.py:2 imports yaml, which requirements.txt does not declare" in imports and "port 3000" in port
    assert "web template is incomplete" in said


def test_undeclared_javascript_imports(any_backend):
    adapter = {"index.js": 'require("node:fs"); require("path")\nrequire("./lib")\n', "package.json": json.dumps({})}
    files.write("mine", adapter | {"lib.js": '// require("old")\nexports.late = () => require("@scope/absent/sub")\n'})
    warnings = [line for line in arc(any_backend, "pack", "mine").splitlines() if line.startswith("warning: ")]
    assert len(warnings) == 1 and "lib.js:2 imports @scope/absent, which package.json" in warnings[0]


@pytest.mark.proof
def test_check_warns_of_the_apps_traps(any_backend):
    main = "import os, shutil\nshutil.copytree(os.path.dirname(__file__) + '/app', '.', dirs_exist_ok=True)\n"
    app = {"app/deploy.sh": 'exec python3 -m http.server "$PORT"\n', "app/index.html": "<form><input required></form>"}
    said = arc(any_backend, "check", files.write("mine", {"main.py": main, "requirements.txt": "", **app}))
    warnings = " ".join(line for line in said.splitlines() if line.startswith("warning: "))
    assert "label" in warnings and "validation" in warnings and "did not pass" in said


@pytest.mark.proof
def test_check_says_when_the_script_could_not_be_played(any_backend):
    files.write("mine", {"main.py": f"import os\nassert not os.system({files.ASK!r})\n", "requirements.txt": ""})
    assert "what it would build is untried" in arc(any_backend, "check", "mine")
