"""An agent in a real sandbox prints a script. Whatever that holds, it earns no fault."""

import json
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.fuzzing import ODD, damaged, mutated, seeded
from trialbox import registry
from trialbox.core.agent import Exchange, Launch, ProtocolError
from trialbox.core.sandbox import Command
from trialbox.core.tree import file_of


def asking(method, **parameters):
    return {"jsonrpc": "2.0", "id": "q", "method": method, "params": parameters}


def update(kind, /, **fields):
    return {"method": "session/update", "params": {"update": {"sessionUpdate": kind, **fields}}}


JSONL = [
    asking("write", path="f", content="ab"),
    asking("edit", path="f", old="a", new="c"),
    asking("read", path="f"),
    asking("list", path="."),
    asking("shell", command="true", timeout=5),
    {"id": 1, "result": {"answer": "done"}},
]
ACP = [
    {"id": 1, "result": {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}},
    {"id": 2, "result": {"sessionId": "s"}},
    update("tool_call", toolCallId="1", kind="read", rawInput={"a": 1}, rawOutput="b"),
    asking("session/request_permission", options=[{"kind": "allow_once", "optionId": "o"}]),
    asking("fs/write_text_file", path="f", content="ab"),
    asking("fs/read_text_file", path="f", line=1, limit=1),
    asking(
        "terminal/create", command="true", args=["a"], env=[{"name": "A", "value": "b"}], cwd=".", outputByteLimit=9
    ),
    *(asking(f"terminal/{name}", terminalId="1") for name in ("wait_for_exit", "output", "release")),
    update("agent_message_chunk", content={"text": "done"}),
    {"id": 3, "result": {"stopReason": "end_turn"}},
]
SCRIPTS = {"jsonl": JSONL, "acp": ACP}
numbers = count()


def lines(messages):
    return "".join(json.dumps(message) + "\n" for message in messages).encode()


def play(sandbox, protocol, script):
    sandbox.put(folder := f"/tmp/{next(numbers)}", {"script": file_of(script)})
    waiting = [exchange := Exchange("Do it.")]
    launch = Launch(("cat", f"{folder}/script"), {}, lambda: waiting.pop() if waiting else None, len, len)
    try:
        registry.load("protocols", protocol)(sandbox, launch)
    except ProtocolError:
        return None
    finally:
        sandbox.kill()
    return exchange.answer


@pytest.mark.parametrize("protocol", SCRIPTS)
def test_a_sound_script_gives_its_answer_however_it_was_saved(sandbox, protocol):
    script = b"\xef\xbb\xbf" + lines(SCRIPTS[protocol]).replace(b"\n", b"\r\n\r\n").rstrip()
    assert play(sandbox, protocol, script) == "done"


@pytest.mark.parametrize("protocol", SCRIPTS)
@seeded(40)
@given(st.data())
def test_a_broken_script_gives_an_answer_or_a_protocol_error(sandbox, protocol, data):
    sound = SCRIPTS[protocol]
    script = data.draw(mutated([sound], ODD).map(lines) | damaged(lines(sound)))
    assert isinstance(play(sandbox, protocol, script), str | None)
    assert sandbox.spawn(Command(["true"])).wait(20) == 0
