"""The six real agent programs, and `basic`, against a model server on loopback."""

import json
import socket
import time
from contextlib import closing
from pathlib import Path

import pytest

from support import files
from support.atif import tool_results, transcript
from support.command import by_agent, files_holding, run
from support.peers import harbor_accepts
from support.sdk_agents import IMAGE
from trialbox.core.limits import Limits
from trialbox.core.model import Route
from trialbox.core.usage import Usage
from trialbox.gateway.server import Gateway
from trialbox.sandbox.host.port import GatewayPort

PROGRAMS = ("codex", "claudecode", "opencode", "gemini", "kimi", "mini-swe-agent")
AGENTS = (*PROGRAMS, "basic")
EXAMPLES = Path(__file__).parents[2] / "examples"
KEY = "sk-made-up-5f1c9e7a2b8d4f60"


def against(url, backend, agents=AGENTS, model="openai/local", task=()):
    options = ("--model", model, "--base-url", url)
    return by_agent(run(backend, files.task(changes=task), *agents, options=options, env={"OPENAI_API_KEY": KEY}))


@pytest.mark.parametrize(
    "agents",
    [(*PROGRAMS[:3], "basic"), pytest.param(PROGRAMS[3:], marks=pytest.mark.builds_images)],
    ids=["plain", "runtimes"],
)
def test_each_fixes_a_task_through_its_own_tool(backend_name, scripted, agents):
    look = "env >env.txt; cat /proc/[0-9]*/{environ,cmdline} >>env.txt; echo $((6 * 7))x; pytest -V && " + files.FIX
    results = against(
        scripted.serve(lambda prompt: [look] if "Fix add in calc.py." in prompt else []), backend_name, agents
    )
    for name in agents:
        result = results[name]
        assert (result["passed"], result["tests"], result["stop"]) == (True, {"passed": 2, "total": 2}, "finished"), (
            name
        )
        assert (result["usage"]["calls"], result["flags"], result["scripted"]) == (2, [], True), name
        document = transcript(result)
        assert "42x" in tool_results(document)[0] and "subagent_trajectories" not in document, name
        assert document["final_metrics"]["total_prompt_tokens"] == result["usage"]["input_tokens"], name
        assert "script has ended" in document["extra"]["answer"] and 0 < result["model_seconds"] < result["seconds"]
    for count in ("input_tokens", "output_tokens"):
        assert sum(result["usage"][count] for result in results.values()) == getattr(scripted.served, count)
    assert len(files_holding("OPENAI_BASE_URL=http://127.0.0.1")) >= len(agents)
    assert files_holding(KEY) == []
    assert json.loads(Path("run/run_meta.json").read_text())["scripted"]


def test_each_fails_with_a_model_that_does_nothing(any_backend, scripted):
    results = against(scripted.serve(lambda _: []), any_backend)
    outcomes = {name: (result["passed"], result["exit_code"], result["fault"]) for name, result in results.items()}
    assert outcomes == dict.fromkeys(AGENTS, (False, 0, None))


def test_those_that_can_take_an_mcp_server_and_a_follow_up_message(any_backend, scripted):
    def script(said):
        return [("lookup", {"word": "sign"}), *[files.FIX] * ("Fix add in calc.py." in said and "Now do it." in said)]

    able = [*PROGRAMS[:-1], EXAMPLES / "opencode-acp"]
    settings = 'follow_ups = ["Now do it."]\n' + files.TASK + files.MCP_TABLE
    results = against(
        scripted.serve(script), any_backend, able, task={"task.toml": settings, "words/server.py": files.MCP_SERVER}
    )
    for name, result in results.items():
        assert (result["passed"], result["stop"], result["flags"]) == (True, "finished", []), name
        document = transcript(result)
        assert "sign means ${HOME} plus" in tool_results(document)[0], name
        assert sum("Now do it." in str(step["message"]) for step in document["steps"]) == 1, name
    assert len(results) == len(able)


@pytest.mark.parametrize("model", ["gpt-5.5", "gpt-6.3-astra"])
def test_codex_with_the_tools_that_it_gives_models_it_knows(any_backend, scripted, model):
    assert against(scripted.serve(lambda _: [files.FIX]), any_backend, ["codex"], f"openai/{model}")["codex"]["passed"]


@pytest.mark.parametrize("model", ["qwen3-coder", "gpt-5.5"])
def test_a_strict_chat_server_takes_every_agents_requests(any_backend, upstream, model):
    def strictly(request):
        roles = [message["role"] for message in request.body.get("messages", ())]
        if request.path != "/v1/chat/completions" or "system" in roles[1:] or "developer" in roles:
            return 400, {"error": {"message": "System message must be at the beginning."}}
        if model == "gpt-5.5" and "max_tokens" in request.body:
            return 400, {"error": {"message": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'."}}
        return (
            model != "gpt-5.5" and "reasoning_effort" in request.body and (400, {"error": {"message": "no thinking"}})
        )

    upstream.override = strictly
    results = against(upstream.url, any_backend, AGENTS[:-2], f"openai/{model}")
    outcomes = {
        name: (result["exit_code"], result["usage"]["calls"], result["flags"]) for name, result in results.items()
    }
    assert outcomes == dict.fromkeys(AGENTS[:-2], (0, 1, []))


@pytest.mark.proof
@pytest.mark.parametrize("context, calls", [(9000, 3), (None, 2)])
def test_codex_compacts_before_the_servers_context_is_full(any_backend, upstream, context, calls):
    def answer(request):
        events = request.reply(rich=len(upstream.requests) == 2)
        if request.body.get("stream"):
            events[-2]["usage"] = {"prompt_tokens": 8000 if len(upstream.requests) == 2 else 9, "completion_tokens": 9}
        return 200, events

    upstream.override, upstream.models = answer, [{"id": "m", "max_model_len": context}]
    [result] = run(any_backend, files.task(), "codex=openai/m", options=("--base-url", upstream.url))
    assert (result["stop"], result["usage"]["calls"]) == ("finished", calls)


@pytest.mark.proof
def test_none_gives_up_on_a_model_that_is_slow_to_begin(any_backend, upstream):
    upstream.override = lambda request: request.body.get("tools") and time.sleep(330)
    options = ("--model", "openai/m", "--base-url", upstream.url, "--jobs", 5, "--time-limit", 600)
    results = run(any_backend, files.task(), *PROGRAMS[:5], options=options)
    assert {(result["stop"], result["usage"]["calls"]) for result in results} == {("finished", 1)}


def test_a_server_that_takes_no_tools_is_at_fault_and_not_the_agent(any_backend, upstream):
    upstream.override = lambda request: "tools" in request.body and (400, {"error": {"message": "tools are off"}})
    options = ("--model", "openai/m", "--base-url", upstream.url)
    results = by_agent(run(any_backend, files.task(), "claudecode", "basic", options=options, status=1))
    assert results["claudecode"]["passed"] is None and "tools are off" in results["claudecode"]["fault"]["message"]
    assert (results["basic"]["passed"], results["basic"]["usage"]["calls"]) == (False, 1)


@pytest.mark.proof
@pytest.mark.parametrize(
    "model", ["anthropic/claude-sonnet-4-5", "gemini/gemini-3.8-flash", "openai/gpt-5.5", "hosted_vllm/m"]
)
def test_each_on_every_other_kind_of_upstream(any_backend, scripted, model):
    """A second gateway stands in for the provider, since it serves the scripted model in all four protocols."""
    route = Route(
        label="m", provider="openai", name="m", base_url=scripted.serve(lambda _: [files.FIX]), speaks=("chat",)
    )
    listener = socket.create_server(("127.0.0.1", 0))
    with closing(Gateway({})) as gateway:
        access = gateway.lease(route, Limits(), print, lambda _: None)
        with closing(GatewayPort(listener, access.dial)):
            url = f"http://127.0.0.1:{listener.getsockname()[1]}" + "/v1" * model.startswith(("openai", "hosted"))
            options = ("--model", model, "--base-url", url, "--api-key-env", "TOKEN", "--reasoning-effort", "high")
            options += ("--speaks", "responses") if model.startswith("openai") else ()
            results = run(any_backend, files.task(), *AGENTS, options=options, env={"TOKEN": access.token})
        assert {(result["passed"], result["stop"], *result["flags"]) for result in results} == {(True, "finished")}
        served = access.settle().usage
    assert served.calls == 1 + sum(result["usage"]["calls"] for result in results)  # With the check before the run.
    assert 0 < served.tokens - sum(Usage(**result["usage"]).tokens for result in results) < 100


@pytest.mark.proof
def test_harbor_accepts_every_agents_transcript(any_backend, scripted):
    look = f"echo {IMAGE} | base64 -d >a.png"
    moves = [look, ("Read", {"file_path": "/workspace/a.png"}), ("Agent", {"description": "Help", "prompt": "Say hi."})]
    url = scripted.serve(lambda said: moves if "Fix add" in said else [])
    agents = [*AGENTS, *(path.parent for path in EXAMPLES.glob("*/adapter.toml")), "oracle", "nop"]
    options = ("--model", "openai/m", "--base-url", url, "--max-steps", 6, "--price", "1,1,1")
    results = by_agent(run(any_backend, files.task(), *agents, options=options))
    document = transcript(results["claudecode"])
    assert "images/" in tool_results(document)[1] and document["subagent_trajectories"]
    paths = [Path("run", result["folder"], "trajectory.json") for result in results.values()]
    files.write(".", {"wrong.json": json.dumps({**document, "steps": document["steps"][1:]})})
    assert harbor_accepts([*paths, "wrong.json"]) == [True] * len(agents) + [False]
