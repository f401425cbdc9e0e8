"""An agent on the jsonl protocol: it asks the model, and the runner carries out the model's tool calls."""

import json
import os
import sys
import urllib.request
from typing import Any


def send(**message: Any) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def ask_model(**request: Any) -> Any:
    url, token = os.environ["OPENAI_BASE_URL"] + "/chat/completions", os.environ["OPENAI_API_KEY"]
    body = json.dumps({"model": os.environ["MODEL"], **request}).encode()
    with urllib.request.urlopen(urllib.request.Request(url, body, {"Authorization": f"Bearer {token}"})) as reply:
        return json.load(reply)["choices"][0]["message"]


def use_tool(call: Any) -> Any:
    try:
        send(id=call["id"], method=call["function"]["name"], params=json.loads(call["function"]["arguments"]))
    except ValueError:
        return "The arguments are not JSON."
    reply = json.loads(input())
    return reply.get("result", reply.get("error"))


messages = []
for line in sys.stdin:  # The prompt, and then any follow-up messages.
    task = json.loads(line)
    messages.append({"role": "user", "content": task["params"]["prompt"]})
    while True:
        messages.append(message := ask_model(messages=messages, tools=task["params"]["tools"]))
        for call in message.get("tool_calls") or ():
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(use_tool(call))})
        if not message.get("tool_calls"):
            break
    send(id=task["id"], result={"answer": message.get("content") or ""})
