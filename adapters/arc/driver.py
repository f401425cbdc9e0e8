"""The agent: a model with one shell tool. This is the one file to replace."""

import json
import time
from pathlib import Path
from typing import Any

from flow.endpoint import chat
from flow.processes import run

MODEL = "gpt-5.5"
"""The newest platform names no model."""

ROLE = "You are a programmer at a Linux shell. Work with the bash tool, and end with one sentence when you are done."
PARAMETERS = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}
TOOLS = [{"type": "function", "function": {"name": "bash", "description": "Run a command.", "parameters": PARAMETERS}}]
MAX_CALLS, COMMAND_SECONDS = 100, 180


def work(prompt: str, folder: Path, env: dict[str, str], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    messages: list[dict[str, Any]] = [{"role": "system", "content": ROLE}, {"role": "user", "content": prompt}]
    for _ in range(MAX_CALLS):
        if time.monotonic() > deadline:
            break
        messages.append(reply := chat(env["MODEL"], messages, tools=TOOLS))
        if not reply.get("tool_calls"):
            return
        for call in reply["tool_calls"]:
            try:
                command = json.loads(call["function"]["arguments"])["command"]
                result = str(run(["bash", "/dev/stdin"], folder, env, COMMAND_SECONDS, f"{{ {command}\n}} </dev/null"))
            except (ValueError, KeyError, TypeError):
                result = 'Give the arguments as {"command": "..."}.'
            messages.append({"role": "tool", "tool_call_id": call.get("id"), "content": result})
    raise TimeoutError("the model did not finish")
