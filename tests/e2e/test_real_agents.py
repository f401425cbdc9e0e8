"""The real Codex, Claude Code and OpenCode, and `basic`, against a chat-only server on loopback."""

import json
from pathlib import Path

import pytest

from support import files
from support.command import by_agent, files_holding, run

AGENTS = ("codex", "claudecode", "opencode", "basic")
KEY = "sk-made-up-5f1c9e7a2b8d4f60"


def against(url, backend, agents=AGENTS, model="openai/local"):
    options = ("--model", model, "--base-url", url)
    return by_agent(run(backend, files.task(), *agents, options=options, env={"OPENAI_API_KEY": KEY}))


def test_each_fixes_a_task_through_its_own_tool(backend_name, scripted):
    look = "env >env.txt; cat /proc/[0-9]*/{environ,cmdline} >>env.txt; pytest --version >tools.txt && " + files.FIX
    results = against(scripted.serve(lambda prompt: [look] if "Fix add in calc.py." in prompt else []), backend_name)
    for name in AGENTS:
        result = results[name]
        assert (result["passed"], result["tests"], result["stop"]) == (True, {"passed": 2, "total": 2}, "finished"), (
            name
        )
        assert (result["usage"]["calls"], result["flags"], result["scripted"]) == (2, [], True), name
    for count in ("input_tokens", "output_tokens"):
        assert sum(result["usage"][count] for result in results.values()) == getattr(scripted.served, count)
    assert len(files_holding("OPENAI_BASE_URL=http://127.0.0.1")) >= len(AGENTS)
    assert files_holding(KEY) == []
    assert json.loads(Path("run/run_meta.json").read_text())["scripted"]


def test_each_fails_with_a_model_that_does_nothing(backend_name, scripted):
    results = against(scripted.serve(lambda _: []), backend_name)
    outcomes = {name: (result["passed"], result["exit_code"], result["fault"]) for name, result in results.items()}
    assert outcomes == dict.fromkeys(AGENTS, (False, 0, None))


@pytest.mark.parametrize("model", ["gpt-5.5", "gpt-6.3-astra"])
def test_codex_with_the_tools_that_it_gives_models_it_knows(any_backend, scripted, model):
    assert against(scripted.serve(lambda _: [files.FIX]), any_backend, ["codex"], f"openai/{model}")["codex"]["passed"]
