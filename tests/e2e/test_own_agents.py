"""A user's own adapters, labels, and MCP servers."""

import json
import shutil
from pathlib import Path

import pytest

from support import files
from support.atif import transcript
from support.command import by_agent, files_holding, lines, log, run, trialbox

BUILT = {
    "adapter.toml": 'command = ["bash", "{agent}/fix.sh"]\n',
    "Dockerfile": "ARG BASE\nFROM ${BASE}\nCOPY . /opt/agent\n",
    "fix.sh": f"ls -A /opt/agent; {files.FIX}",
    ".env": "SECRET=1",
}


def test_an_agent_from_its_own_dockerfile_in_any_environment(docker):
    files.task("tasks/plain")
    files.task("tasks/other", {"task.toml": '[environment]\napt = ["jq"]\n' + files.TASK})
    results = run(docker, "tasks", files.write("built", BUILT))
    assert [(result["passed"], ".env" in log(result)) for result in results] == [(True, False)] * 2


def test_bubblewrap_refuses_a_dockerfile_by_name(bwrap):
    done = trialbox("run", files.task(), "--agent", files.write("built", BUILT), "--backend", bwrap, status=2)
    assert "agent 'built' is built from its Dockerfile" in done.stderr


def test_one_agent_under_several_labels_also_when_resumed(any_backend):
    manifest = 'version = "7.7.2"\ncommand = ["{node}", "{adapter}/main.js"]\n[install]\nnpm = ["semver@{version}"]\n'
    main = (
        'console.log(require("/opt/agent/node_modules/semver/package.json").version, process.argv[2], !!process.env.X)'
    )
    files.write("mine", {"adapter.toml": manifest, "main.js": main})
    config = '[agents.tuned]\nadapter = "./mine"\nargs = ["--fast"]\nenv = { X = "my-private-value" }\n'
    files.write(".", {"lab.toml": config})
    expected = {"mine": "7.7.2 undefined false", "mine@7.6.0": "7.6.0 undefined false", "tuned": "7.7.2 --fast true"}

    def answers():
        return {result["agent"]: transcript(result)["extra"]["answer"] for result in lines()}

    run(any_backend, files.task(), "./mine", "./mine@7.6.0", "tuned", options=("--config", "lab.toml"))
    assert answers() == expected and not files_holding("my-private-value")
    recorded = json.loads(Path("run/run_meta.json").read_text())["agents"]
    assert (recorded["mine@7.6.0"]["version"], recorded["tuned"]["args"]) == ("7.6.0", ["--fast"])
    shutil.rmtree("run/trials")
    trialbox("resume", "run")
    assert answers() == expected
    files.write(".", {"lab.toml": config.replace("private", "other")})
    assert "agent 'tuned' has changed" in trialbox("resume", "run", status=2).stderr


TAKER = """mcp = "{name}={start}"\n[env]\nSERVERS = "{mcp}"\n"""
CALL = """echo '{"id": 1, "method": "tools/call", "params": {"arguments": {"word": "it"}}}' | "${SERVERS#words=}" """


@pytest.mark.builds_images
def test_a_runs_mcp_server_with_packages_of_its_own(backend_name):
    table = files.MCP_TABLE.replace('"python3"', '"{python}"') + 'pip = ["tabulate==0.9.0"]\n'
    files.write(".", {"lab.toml": table, "words/server.py": "import tabulate\n" + files.MCP_SERVER})
    results = run(
        backend_name, files.task(), files.agent("taker", CALL, TAKER), "oracle", options=("--config", "lab.toml")
    )
    assert "it means ${HOME} plus" in log(by_agent(results)["taker"])
    files.write(".", {"words/server.py": files.MCP_SERVER})
    assert "MCP server 'words' has changed" in trialbox("resume", "run", status=2).stderr


@pytest.mark.parametrize(
    "agent, settings, message",
    [
        (
            "mini-swe-agent",
            files.TASK + files.MCP_TABLE,
            "agent 'mini-swe-agent' cannot take MCP servers, and task calc has words",
        ),
        ("basic", 'follow_ups = ["More."]\n' + files.TASK, "agent 'basic' cannot take a follow-up message"),
        ("taker", files.TASK + files.MCP_TABLE.replace("server.py", "absent.py"), "MCP server 'words' does not start"),
        ("taker", files.TASK + files.MCP_TABLE.replace('"words"', '"."'), "must not see"),
        ("taker", files.TASK + files.MCP_TABLE.replace('"words"', '"hidden/tests"'), "must not see"),
        ("taker", files.TASK + files.MCP_TABLE.replace('"words"', '"../agents"'), "inside the task's folder"),
        ("basic@2", files.TASK, "version 2 would change nothing"),
        ("codex@latest", files.TASK, "'latest' is not one version"),
    ],
)
def test_what_could_not_be_given_alike_is_refused(any_backend, agent, settings, message):
    task, taker = files.task(changes={"task.toml": settings, "words/server.py": ""}), files.agent("taker", CALL, TAKER)
    options = ("--agent", taker if agent == "taker" else agent, "--model", "scripted/idle", "--backend", any_backend)
    assert message in trialbox("run", task, *options, status=2).stderr
