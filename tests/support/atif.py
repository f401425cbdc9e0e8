"""The rules of ATIF that a transcript could break. `make proof` also gives transcripts to Harbor's own validator."""

import json
from pathlib import Path

STEP = {"step_id", "source", "message", "timestamp", "is_copied_context"}
AGENTS_ONLY = {"reasoning_content", "tool_calls", "observation", "metrics"}


def check_atif(path):
    document = json.loads(Path(path).read_text(encoding="utf-8"))
    trajectories = [document, *document.get("subagent_trajectories", ())]
    assert len({one["trajectory_id"] for one in trajectories}) == len(trajectories)
    for one in trajectories:
        assert [step["step_id"] for step in one["steps"]] == list(range(1, len(one["steps"]) + 1)) != []
        for step in one["steps"]:
            assert step.keys() <= STEP | (AGENTS_ONLY if step["source"] == "agent" else set())
            assert step["source"] in ("system", "user", "agent")
            calls = {call["tool_call_id"]: call["arguments"] for call in step.get("tool_calls", ())}
            assert all(isinstance(arguments, dict) for arguments in calls.values())
            assert all(result["source_call_id"] in calls for result in step.get("observation", {}).get("results", ()))
    return document


def transcript(result, out="run"):
    return check_atif(Path(out, result["folder"], "trajectory.json"))


def tool_results(document):
    steps = document["steps"]
    return [str(result["content"]) for step in steps for result in step.get("observation", {}).get("results", ())]
