"""Each page's fenced commands, run for real. A function sets its page up, and returns what to write in place of what.

The real agents talk to a scripted model on loopback, and a shipped suite is cut down to one task.
"""

import os
import re
import shutil
import socket
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from support import files, harbor, platform, swebench
from support.command import trialbox
from support.history import Repo
from support.manual import PAGES, bash, scripts
from trialbox.assets import CHECKOUT, DATASETS

ELSEWHERE = {"tutorial": "test_tutorial.py", "compose": "tests/hosts/test_compose.py"}
EXAMPLES = {}
TEST = "from calc import add\n\ndef test_sum():\n    assert add(1, 2) == 3\n"
FAILS = r"codex .* 0/1 "


def page(name, *shows):
    return lambda prepare: EXAMPLES.update({name: (prepare, shows)})


def history(folder):
    Path(folder).parent.mkdir(exist_ok=True)
    repo = Repo(folder)
    repo.commit("Start", {"calc.py": files.WRONG})
    repo.git("tag", "v2.0")
    repo.commit("Make add add", {"calc.py": files.RIGHT, "tests/test_calc.py": TEST})


def a_run(out):
    options = "--model", "scripted/solve", "--out", out
    trialbox("run", files.task(), "--agent", "codex", *options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """ARC-Bench, where a run ends as soon as it has started."""

    def finish(start):
        status, run = start()
        run["status"] = "PASSED"
        return status, run

    paths = platform.certificate(tmp_path)
    with platform.Platform(paths) as server:
        server.mishaps["start"] = [finish]
        account = {"EMAIL": platform.EMAIL, "PASSWORD": platform.PASSWORD, "API_KEY": platform.KEY, "URL": server.url}
        for name, value in account.items():
            monkeypatch.setenv(f"ARCBENCH_{name}", value)
        yield server.url, f"SSL_CERT_FILE={paths[0]} trialbox arc"


@page("README", r"opencode .* 0/2 ", "Imported 164 tasks", "Imported 1 task")
def _(fixture):
    Path(".venv").symlink_to(sys.prefix)
    history("src/project")
    return {"run smoke": "run smoke --task csv-totals"}


@page("agents", r"my-agent .* 0/6 ")
def _(fixture):
    trialbox("new", "adapter", "my-agent")


@page("arc", r"mine .* 0/1 ", "mine.zip", "RUNNING|PASSED")
def _(fixture):
    return {"run web": "run web --task counter", "trialbox arc submit": f"{fixture('stand_in')[1]} submit"}


@page("arc-submit", "PASSED")
def _(fixture):
    entry = files.write("entry", {"main.py": "", "requirements.txt": ""})
    trialbox("arc", "pack", entry, "--out", "agent.zip", "--no-start")
    url, trusting = fixture("stand_in")
    return {"https://arc-bench.com": url, "trialbox arc": trusting}


@page("arc-tasks", "1 valid", FAILS)
def _(fixture):
    shutil.copytree(DATASETS / "web/counter", "my-tasks/counter")
    return {"validate web": "validate web --task counter"}


@page("backends", FAILS)
def _(fixture):
    fixture("bwrap")
    return {'docker export "$(docker create IMAGE)"': f"cat '{fixture('exported_base')}'", "TASKS": files.task()}


@page("bundles", "Loaded", r"basic .* 0/6 ")
def _(fixture):
    return {
        "coding web --agent codex --agent claudecode --agent opencode": "smoke --agent basic",
        "python3 lab.bundle": "HOME=$PWD python3 lab.bundle",
        "http://127.0.0.1:8080/v1": "URL",
    }


@page("cluster", r"basic .* 6/6 ", FAILS)
def _(fixture):
    plain, secure = free_port(), free_port()
    [certificate] = re.findall(r"(?s)mkdir -p -m 700.*?\nEND\n", (CHECKOUT / "docs/cluster.md").read_text())
    bash(certificate.replace("~/", "./"))
    return {
        "scheduler --host 127.0.0.1": f"scheduler --port {plain} --host 127.0.0.1",
        "127.0.0.1:8786": f"127.0.0.1:{plain}",
        "dask scheduler --host HEAD": "export DASK_CONFIG=.config/dask\ndask scheduler --host HEAD",
        "--host HEAD": f"--port {secure} --host 127.0.0.1",
        "HEAD:8786": f"127.0.0.1:{secure}",
        "NODE": "127.0.0.1",
        ":0\n": ":0 &\n",
        "run coding": f"run {files.task()}",
    }


@page("harbor", "1 valid", FAILS)
def _(fixture):
    harbor.task("my-harbor-tasks/count")
    fixture("monkeypatch").setenv("TRIALBOX_BACKEND", fixture("docker"))


@page("import-git", "Imported 1 task", FAILS)
def _(fixture):
    history("code/shop")


@page("import-polyglot", "1 valid", FAILS)
def _(fixture):
    roles = '{"files": {"solution": ["calc.py"], "test": ["calc_test.py"], "example": [".meta/example.py"]}}'
    exercise = {"calc.py": files.WRONG, "calc_test.py": TEST, ".docs/instructions.md": "Add.\n"}
    exercise |= {".meta/config.json": roles, ".meta/example.py": files.RIGHT}
    files.write("polyglot-benchmark/python/exercises/practice/add", exercise)
    return {"git clone https://github.com/Aider-AI/polyglot-benchmark": ""}


@page("importing", "Imported 164 tasks", "1 valid", "codex.jsonl")
def _(fixture):
    import pyarrow.parquet

    shutil.copy(Path(find_spec("human_eval").origin).with_name("data") / "HumanEval.jsonl.gz", ".")
    records = [swebench.record() | {"instance_id": "sympy__sympy-23000"}]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), "verified.parquet")
    a_run("results/RUN")
    return {"pip install 'swebench~=5.0.2'": "", "~/src/sympy": "clone"}


@page("protocol", r"jsonl-python .* 6/6 ")
def _(fixture):
    shutil.copytree(CHECKOUT / "examples/jsonl-python", "examples/jsonl-python")


@page("repository", "1 unverified", FAILS)
def _(fixture):
    task = "task_id: add\nrequirements: Make add add\nsuccess_criteria: {test_cmd: pytest}\n"
    code = {"calc.py": files.WRONG, "tests/test_calc.py": TEST, "requirements.txt": "six==1.17.0\n"}
    Repo("shop").commit("Start", code | {"bench/add.yaml": task})
    fixture("monkeypatch").chdir("shop")
    return {"REGISTRY": os.environ["OPENAI_BASE_URL"].split("/")[2]}


@page("statistics", '"pairs"', FAILS)
def _(fixture):
    a_run("results/monday")
    a_run("results/friday")
    return {"run coding": "run calc"}


@page("supervision", FAILS, r"kimi .* 0/1 ")
def _(fixture):
    first = min(path.name for path in (DATASETS / "projects").iterdir() if path.is_dir() and path.name[0] != "_")
    return {"run projects": f"run projects --task {first}", "anthropic/DRIVER": "scripted/judge"}


@page("verdicts", "codex.jsonl")
def _(fixture):
    a_run("results/RUN")
    files.write(".", {"calc.py": files.WRONG})
    return {"trials/NAME": "trials/*", "| git apply": "| git apply; cmp calc.py calc/solution/calc.py"}


@page("web", "4 of 4|4/4", FAILS)
def _(fixture):
    shutil.copytree(DATASETS / "web/counter/solution", "my-app")
    return {"run web": "run web --task counter"}


def test_no_page_is_left_out():
    assert {one.stem for one in PAGES if scripts(one)} == {*EXAMPLES, *ELSEWHERE}


@pytest.mark.proof
@pytest.mark.parametrize("name", EXAMPLES)
def test_the_commands_of(name, any_backend, scripted, request, monkeypatch, tmp_path):
    url = scripted.serve(lambda prompt: [])
    env = {"TRIALBOX_BACKEND": any_backend, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "sk-made-up-5c1e07b9d2"}
    for variable, value in (env | {"XDG_DATA_HOME": tmp_path / "data", "XDG_STATE_HOME": tmp_path / "state"}).items():
        monkeypatch.setenv(variable, str(value))
    prepare, shows = EXAMPLES[name]
    script = "".join(scripts(next(one for one in PAGES if one.stem == name)))
    for old, new in (prepare(request.getfixturevalue) or {}).items():
        assert old in script
        script = script.replace(old, new)
    script = re.sub(r"\bURL\b", url, script).replace("--model MODEL", "--model openai/NAME").replace("~/", "./")
    assert set(re.findall(r"://([^:/\s]+)", script)) <= {"127.0.0.1"}
    printed = bash(script)
    assert [pattern for pattern in shows if not re.search(pattern, printed)] == [], printed
