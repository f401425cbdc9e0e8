"""Strangers' ARC adapters, in each language and under each call."""

import json
import shutil
from pathlib import Path

import pytest

from support import files
from support.command import by_agent, lines, log, run, trialbox

TREE = """id: ROOT
children:
- {id: REQ-1, scenarios: [{steps: [{keyword: when, content: it adds}]}]}
- {id: REQ-2}
"""
SHOW = """import json, os, pathlib, sys
here = pathlib.Path(__file__).parent
(here / "note").write_text("its own folder can be written to")
tree = pathlib.Path(sys.argv[1], "requirements.yaml").read_text()
seeded = json.loads(pathlib.Path(os.environ["ARCBENCH_TRACEABILITY_DIR"], "scenarios.json").read_text())
seen = {"argv": sys.argv[2:], "env": dict(os.environ), "tree": tree, "seeded": list(seeded), "cwd": os.getcwd()}
print(json.dumps(seen | {"stdin": sys.stdin.read(), "files": sorted(os.listdir(here))}))
"""
FIX = f"import os\nos.system({files.FIX!r})\n"


def with_a_tree():
    return files.task("tree", {"workspace/requirements/requirements.yaml": TREE})


def test_the_three_calls_of_a_zip_also_when_resumed(any_backend):
    files.write("source/my agent", {"main.py": SHOW, "requirements.txt": "", ".env": "A=1"})
    shutil.make_archive("é entry", "zip", "source")
    labels = "".join(f'[agents.{call}]\nadapter = "é entry.zip"\ncall = "{call}"\n' for call in ("older", "compatible"))
    files.write(".", {"lab.toml": labels})
    options = ("--config", "lab.toml", "--model", "scripted/idle", "--arc-call", "newest")
    run(any_backend, with_a_tree(), "é entry.zip", "older", "compatible", options=options)
    shutil.rmtree("run/trials")
    trialbox("resume", "run")
    seen = {name: json.loads(log(result)) for name, result in by_agent(lines()).items()}
    output, older = ["--output-dir", "/workspace"], {"MODEL", "ARCBENCH_TEMPLATE_DIR", "ARCBENCH_WEB_PORT"}
    assert {name: (one["argv"], older & one["env"].keys()) for name, one in seen.items()} == {
        "é entry": (output, set()),
        "compatible": (output, older),
        "older": ([*output, "--type", "web", "--web-port", "3000"], older),
    }
    newest = seen["é entry"]
    assert (newest["tree"], newest["seeded"], newest["cwd"]) == (TREE, ["REQ-1-SCN-1"], "/workspace")
    assert (newest["stdin"], newest["files"]) == ("", ["main.py", "note", "requirements.txt"])
    assert newest["env"]["ARCBENCH_TASK_DIR"] == "requirements"
    assert newest["env"]["VISUAL_API_KEY"] == newest["env"]["OPENAI_API_KEY"]
    files.write("source/my agent", {"main.py": ""})
    shutil.make_archive("é entry", "zip", "source")
    assert "has changed" in trialbox("resume", "run", status=2).stderr


def test_a_folder_with_only_main_py_does_an_ordinary_task(any_backend):
    [result] = run(any_backend, files.task(), files.write("mine", {"main.py": SHOW + FIX}))
    assert result["passed"] and "Fix add in calc.py." in json.loads(log(result))["tree"]


CLAIMS = """import json, os, socket, subprocess, time
server = socket.create_server(("127.0.0.1", 3000))
with open(".arc/runner-events.jsonl", "a") as events:
    event = {"type": "requirement_state", "node_id": "REQ-1", "phase": "test", "status": "passed"}
    events.write("nonsense\\n[1]\\n" + json.dumps(event) + "\\n")
json.dump({"REQ-2": {"state": "PASSED"}}, open(".arc/traceability/node_states.json", "w"))
subprocess.run("git init -q . && git add . && git commit -qm 'REQ-1 (implement): all done'", shell=True)
time.sleep(1.5)
"""
HOSTILE = """import os, signal
open(".arc/runner-events.jsonl", "a").write('{"type": "runner_state", "state": "failed"}\\n' * 50_000)
os.remove(".arc/traceability/node_states.json")
os.mkfifo(".arc/traceability/node_states.json")
os.kill(-1, signal.SIGSTOP)
"""


def test_progress_is_shown_and_never_scored(any_backend):
    adapters = files.write("claims", {"main.py": CLAIMS}), files.write("hostile", {"main.py": FIX + HOSTILE})
    flags = [word for adapter in adapters for word in ("--agent", adapter)]
    done, results = trialbox("run", with_a_tree(), *flags, "--backend", any_backend, "--out", "run"), by_agent(lines())
    assert {name: (one["passed"], one["stop"]) for name, one in results.items()} == {
        "claims": (False, "finished"),
        "hostile": (True, "finished"),
    }
    assert log(results["claims"], "progress.log").splitlines() == [
        "1 of 2 done, REQ-1 test passed",
        "2 of 2 done, REQ-2 is passed",
        "2 of 2 done, commit: REQ-1 (implement): all done",
    ]
    assert "tree, claims: 1 of 2 done, REQ-1 test passed" in done.stderr
    assert "served on port 3000" in results["claims"]["flags"][0]


def test_dependencies_are_installed_out_of_the_hosts_reach(any_backend, tmp_path):
    installs_in(any_backend, tmp_path)


@pytest.mark.proof
def test_dependencies_are_installed_on_docker(docker, tmp_path):
    installs_in(docker, tmp_path)


def installs_in(backend, tmp_path):
    private = files.write(tmp_path / "private", {"key": "x"})
    variables = "b''.join(open(path, 'rb').read() for path in glob.glob('/proc/[0-9]*/environ'))"
    spy = f"{{'SEEN': [os.path.exists({private!r}), b'MY_SECRET' in {variables}]}}"
    setup = (
        f"import glob, os, setuptools\nopen('sdk.py', 'w').write('FACTS = %r' % {spy})\nsetuptools.setup(name='sdk')"
    )
    python = {"main.py": "import sdk, six, yaml\nprint(sdk.FACTS, six.__version__)\n", "local/setup.py": setup}
    python["requirements.txt"] = "\ufeff# mine\r\n--prefer-binary\r\nsix==1.16.0\r\n./local\r\n"
    show = 'console.log(word, process.argv.slice(3).join(" "), process.version)\n'
    package = {"type": "module", "dependencies": {"local": "file:lib"}, "devDependencies": {"tsx": "4.20.6"}}
    typescript = {"index.ts": f'import {{ word }} from "local"\nlet typed: number\n{show}'}
    typescript |= {"lib/package.json": '{"type": "module"}', "lib/index.js": 'export const word = "typed"'}
    built = {"scripts": {"postinstall": "echo 'exports.word = \"built\"' >built.js"}}
    adapters = (
        files.write("python", python),
        files.write("typescript", typescript | {"package.json": json.dumps(package)}),
        files.write(
            "js", {"index.js": f'const {{ word }} = require("./built")\n{show}', "package.json": json.dumps(built)}
        ),
    )
    results = run(backend, files.task(), *adapters, env={"MY_SECRET": "x"})
    assert {result["agent"]: log(result).strip() for result in results} == {
        "python": "{'SEEN': [False, False]} 1.16.0",
        "typescript": "typed --output-dir /workspace v22.12.0",
        "js": "built --output-dir /workspace v22.12.0",
    }


def test_a_dependency_that_cannot_be_installed_stops_the_run_before_it_starts(any_backend):
    adapter = files.write("mine", {"main.py": "", "requirements.txt": "./absent\n"})
    done = trialbox("run", files.task(), "--agent", adapter, "--backend", any_backend, "--out", "run", status=2)
    assert "cannot prepare" in done.stderr and "./absent" in done.stderr and not Path("run").exists()
