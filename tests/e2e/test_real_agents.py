"""The six real agent programs, and `basic`, against a model server on loopback."""

import json
from pathlib import Path

import pytest

from support import files
from support.atif import tool_results, transcript
from support.command import by_agent, files_holding, run

PROGRAMS = ("codex", "claudecode", "opencode", "gemini", "kimi", "mini-swe-agent")
AGENTS = (*PROGRAMS, "basic")
EXAMPLES = Path(__file__).parents[2] / "examples"
KEY = "sk-made-up-5f1c9e7a2b8d4f60"


def against(url, backend, agents=AGENTS, model="openai/local", task=()):
    options = ("--model", model, "--base-url", url)
    return by_agent(run(backend, files.task(changes=task), *agents, options=options, env={"OPENAI_API_KEY": KEY}))


def test_each_fixes_a_task_through_its_own_tool(backend_name, scripted):
    look = "env >env.txt; cat /proc/[0-9]*/{environ,cmdline} >>env.txt; echo $((6 * 7))x; pytest -V && " + files.FIX
    results = against(scripted.serve(lambda prompt: [look] if "Fix add in calc.py." in prompt else []), backend_name)
    for name in AGENTS:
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
    assert len(files_holding("OPENAI_BASE_URL=http://127.0.0.1")) >= len(AGENTS)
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


def test_a_server_that_takes_no_tools_is_at_fault_and_not_the_agent(any_backend, upstream):
    upstream.override = lambda request: "tools" in request.body and (400, {"error": {"message": "tools are off"}})
    options = ("--model", "openai/m", "--base-url", upstream.url)
    results = by_agent(run(any_backend, files.task(), "claudecode", "basic", options=options, status=1))
    assert results["claudecode"]["passed"] is None and "tools are off" in results["claudecode"]["fault"]["message"]
    assert (results["basic"]["passed"], results["basic"]["usage"]["calls"]) == (False, 1)
