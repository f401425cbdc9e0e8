"""The `jsonl` protocol: the agent asks for tools, the runner carries them out, and the agent ends with an answer."""

import json
from functools import cache, partial
from typing import Any

from trialbox.agents.rpc import Peer
from trialbox.agents.tools import TOOLS
from trialbox.core.agent import Exchange, Launch, ProtocolError, ToolUse
from trialbox.core.sandbox import Sandbox

VERSION = 1
MAX_RECORDED = 1 << 25


@cache
def _definitions() -> list[dict[str, Any]]:
    """As a chat request takes them."""
    schemas = {name: tool.model_json_schema() for name, tool in TOOLS.items()}
    return [
        {"type": "function", "function": {"name": name, "description": schema.pop("description"), "parameters": schema}}
        for name, schema in schemas.items()
    ]


def drive(sandbox: Sandbox, launch: Launch) -> int:
    exchange, recorded = Exchange(""), 0

    def use(name: str, parameters: Any) -> dict[str, Any]:
        nonlocal recorded
        tool, said = TOOLS[name].model_validate(parameters), ""
        try:
            said = json.dumps(result := tool.run(sandbox), ensure_ascii=False)
            return result
        finally:
            recorded += len(said) + len(str(parameters))
            if recorded < MAX_RECORDED:
                exchange.tools.append(ToolUse(name, parameters, said))

    peer = Peer(sandbox, launch, {name: partial(use, name) for name in TOOLS})
    known = {"version": VERSION, "workspace": sandbox.places.workspace, "tools": _definitions()}
    while following := launch.next_exchange():
        exchange = following
        result = peer.call("task", {**known, "prompt": exchange.message})
        if not isinstance(result, dict) or not isinstance(result.get("answer"), str):
            raise ProtocolError(f'its result must be {{"answer": TEXT}}, and was {json.dumps(result)[:100]}')
        exchange.answer = result["answer"]
    return peer.close()
