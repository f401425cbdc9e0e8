"""A coding agent with one tool, bash, and no dependencies.

A model that cannot call tools may write its command in a fenced bash block instead.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from typing import Any

SYSTEM = (
    "You are a coding agent in a Linux shell with no network. The task's files are in the current folder. "
    "Do the task by running commands, one at a time, with the bash tool or, if you have no tools, in a ```bash block. "
    "When it is done, reply with one sentence and no command."
)
TOOL = {
    "type": "function",
    "function": {
        "name": "bash",
        "description": "Run a bash command and return its exit code and output.",
        "parameters": {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]},
    },
}
FENCE = r"(?s)```(?:bash|sh|shell)\n(.*?)```"
MAX_TURNS, COMMAND_SECONDS, OUTPUT_BYTES = 100, 120, 8000


def ask(messages: list[dict[str, Any]], tools: bool) -> Any:
    body = {"model": os.environ["MODEL"], "messages": messages, **({"tools": [TOOL]} if tools else {})}
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"}
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)) as reply:
        return json.load(reply)["choices"][0]["message"]


def bash(command: str) -> str:
    """The command goes in a file and so does its output: neither its length nor a background job can block this."""
    with tempfile.NamedTemporaryFile() as script, tempfile.TemporaryFile() as output:
        script.write(command.encode(errors="replace"))
        script.flush()
        process = subprocess.Popen(
            ["bash", script.name], stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
        try:
            ending = f"exit code {process.wait(COMMAND_SECONDS)}"
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            ending = f"killed after {COMMAND_SECONDS} s"
        output.seek(max(0, output.tell() - OUTPUT_BYTES))
        result = f"{ending}\n{output.read(OUTPUT_BYTES).decode(errors='replace')}"
    print(f"$ {command}\n{result}", flush=True)
    return result


def answer(call: dict[str, Any]) -> dict[str, Any]:
    try:
        result = bash(json.loads(call["function"]["arguments"])["command"])
    except (ValueError, KeyError, TypeError, AttributeError):
        result = 'The arguments must be a JSON object like {"command": "ls"}.'
    return {"role": "tool", "tool_call_id": call.get("id"), "content": result}


def main() -> None:
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": sys.stdin.read()}]
    tools = True
    for turn in range(MAX_TURNS):
        try:
            message = ask(messages, tools)
        except urllib.error.HTTPError as error:
            if turn or error.code not in (400, 422, 500):
                sys.exit(f"the model answered {error.code}: {error.read().decode(errors='replace')}")
            tools = False  # Some servers refuse any request that offers tools.
            continue
        messages.append(message)
        text = message.get("content") or ""
        if message.get("tool_calls"):
            messages += map(answer, message["tool_calls"])
        elif not any(past["role"] == "tool" for past in messages) and (block := re.search(FENCE, text)):
            messages.append({"role": "user", "content": bash(block[1])})
        else:
            print(text)
            return
    sys.exit(f"stopped after {MAX_TURNS} turns")


if __name__ == "__main__":
    main()
