"""Agents on the jsonl and acp protocols, well and badly behaved."""

import json
from pathlib import Path

import pytest

from support import files
from support.atif import tool_results, transcript
from support.command import by_agent, log, run

EXAMPLES = Path(__file__).parents[2] / "examples"
PRELUDE = """import json, os, sys, time
def send(**message): print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
def ask(method, **params):
    send(id="mine", method=method, params=params)
    reply = json.loads(input())
    return reply.get("result", reply.get("error"))
def fix(): ask("edit", path="calc.py", old="a - b", new="a + b")
def answer(value="done"): send(id=task["id"], result={"answer": value})
task = json.loads(input())
"""


def shim(name, code, protocol="jsonl"):
    manifest = f'protocol = "{protocol}"\ncommand = ["python3", "{{adapter}}/shim.py"]\n'
    return files.write(Path("agents", name), {"adapter.toml": manifest, "shim.py": PRELUDE + code})


@pytest.mark.builds_images
def test_the_example_shims(backend_name, scripted):
    url = scripted.serve(lambda said: ["echo $((6 * 7))x", *[files.FIX] * ("Now do it." in said)])
    task = files.task(changes={"task.toml": 'follow_ups = ["Now do it."]\n' + files.TASK})
    shims = sorted(EXAMPLES.glob("jsonl-*"))
    for result in run(backend_name, task, *shims, options=("--model", "openai/m", "--base-url", url)):
        assert (result["passed"], result["stop"], result["exit_code"], result["flags"]) == (True, "finished", 0, [])
        assert "42x" in tool_results(transcript(result))[0] and result["usage"]["calls"] == 4
    assert [len(path.read_text().splitlines()) < 50 for path in EXAMPLES.glob("jsonl-*/shim.*")] == [True, True]


def test_the_tools_run_inside_the_sandbox(backend_name, tmp_path):
    (secret := tmp_path / "secret").write_text("of the host")
    code = f"""
name = "new dir/-$(it's) é\\n.txt"
os.symlink({str(secret)!r}, "link")
open("raw", "wb").write(b"\\xff one\\r\\n")
answer(json.dumps([
    ask("write", path=name, content="x\\0é" * 100_000), len(ask("read", path=name)["content"]),
    ask("list", path="new dir"),
    ask("edit", path="raw", old="one", new="two"), open("raw", "rb").read().hex(), ask("list")["entries"],
    ask("shell", command="pwd; cat; echo oops >&2; exit 3"),
    ask("shell", command="sleep 77 & echo early; wait", timeout=0.5), ask("shell", command="pgrep -x sleep")["output"],
    ask("shell", command="sleep 99 &"), len(ask("shell", command="yes | head -c 50000000")["output"]) < 70_000,
    [ask(method, **params)["code"] for method, params in [
        ("read", {{"path": "link"}}), ("read", {{"path": {str(secret)!r}}}), ("read", {{"path": "/dev/zero"}}),
        ("write", {{"path": "/usr/x", "content": ""}}), ("edit", {{"path": "calc.py", "old": "a", "new": ""}}),
        ("read", {{"path": "a\\0"}}), ("read", {{"path": "a" * 300_000}}), ("read", {{"file": 1}}), ("fetch", {{}}),
    ]],
]))
"""
    [result] = run(backend_name, files.task(), shim("user", code))
    document = transcript(result)
    assert json.loads(document["extra"]["answer"]) == [
        {},
        300_000,
        {"entries": ["-$(it's) é\n.txt"]},
        {},
        b"\xff two\r\n".hex(),
        ["calc.py", "link", "new dir/", "raw", "tests/"],
        {"exit_code": 3, "output": "/workspace\noops\n", "timed_out": False},
        {"exit_code": None, "output": "early\n", "timed_out": True},
        "",
        {"exit_code": 0, "output": "", "timed_out": False},
        True,
        [*[-32000] * 7, -32602, -32601],
    ]
    assert [step["tool_calls"][0]["function_name"] for step in document["steps"][1:3]] == ["write", "read"]


MISBEHAVIOUR = {
    "noisy": (
        'print("debug {\\n\\n[1]\\n{}", flush=True); os.write(1, b"\\xff\\n"); answer()',
        "finished",
        "were ignored",
    ),
    "windows": ("""os.write(1, b'\\xef\\xbb\\xbf{"id": 1, "result": {"answer": ""}}\\r\\n')""", "finished", None),
    "no-last-newline": ("""os.write(1, b'{"id": 1, "result": {"answer": ""}}')""", "finished", None),
    "lingering": ("answer(); time.sleep(600)", "finished", None),
    "half-and-gone": ("""os.write(1, b'{"jsonrpc": "2.0", "id')""", "protocol_error", "after half a line"),
    "half-and-waiting": (
        """os.write(1, b'{"jsonrpc": "2.0", "id'); time.sleep(600)""",
        "protocol_error",
        "half a line",
    ),
    "glued": ('print("debug", end=""); answer(); time.sleep(600)', "protocol_error", "not one JSON-RPC message"),
    "huge": ('\nwhile True: os.write(1, b"x" * 1_000_000)', "protocol_error", "more than"),
    "mute-and-gone": ("pass", "protocol_error", "ended without answering `task`"),
    "crashing": ("sys.exit(7)", "crashed", "ended without answering `task`"),
    "shapeless": ("answer(42)", "protocol_error", "its result must be"),
    "misnumbered": ("send(id=9, result={})", "protocol_error", "it answered '9'"),
    "deep": (
        """print('{"method": "x", "id": ' + "[" * 900 + "]" * 900 + "}", flush=True)""",
        "protocol_error",
        "too deeply",
    ),
    "half-a-character": ('send(id=1, error={"message": "\\ud800"}); ask("x")', "protocol_error", "with an error"),
    "giving-up": ('send(id=1, error={"message": "no idea"})', "protocol_error", "no idea"),
}


def test_every_misbehaviour_has_a_clear_outcome_and_is_graded(any_backend):
    agents = [shim(name, f"fix()\n{code}") for name, (code, _, _) in MISBEHAVIOUR.items()]
    results = by_agent(run(any_backend, files.task(), *agents, options=("--jobs", 4, "--time-limit", 120)))
    for name, (_, stop, flag) in MISBEHAVIOUR.items():
        result, flags = results[name], [flag for flag in results[name]["flags"] if "stdout.log" not in flag]
        assert (result["passed"], result["stop"]) == (True, stop), name
        assert flag in flags[0] if flag else not flags, name


@pytest.mark.parametrize("protocol", ["jsonl", "acp"])
def test_silence_and_endless_work_end_at_the_time_limit(any_backend, protocol):
    busy = 'while True: ask("shell", command="sleep 600", timeout=600)'
    agents = shim("silent", "time.sleep(600)", protocol), shim("busy", busy, protocol)
    assert [result["stop"] for result in run(any_backend, files.task(), *agents, options=("--time-limit", 1))] == [
        "time_limit"
    ] * 2


ACP_AGENT = """import asyncio, acp
from acp import schema

class Agent:
    def on_connect(self, client):
        self.client = client

    async def initialize(self, protocol_version, **_):
        return schema.InitializeResponse(protocol_version=protocol_version)

    async def new_session(self, cwd, **_):
        self.cwd = cwd
        return schema.NewSessionResponse(session_id="s")

    async def prompt(self, **_):
        client, here = self.client, {"session_id": "s", "path": self.cwd + "/calc.py"}
        kinds, call = ("reject_once", "allow_once"), schema.ToolCallUpdate(tool_call_id="t")
        options = [schema.PermissionOption(option_id=kind, name=kind, kind=kind) for kind in kinds]
        asked = await client.request_permission(session_id="s", options=options, tool_call=call)
        line = (await client.read_text_file(line=2, limit=1, **here)).content
        await client.write_text_file(content="def add(a, b):\\n" + line.replace("-", "+"), **here)
        env, args = [schema.EnvVariable(name="WORD", value="a b")], ["-c", "echo $WORD; sleep 600"]
        made = await client.create_terminal(session_id="s", command="sh", args=args, env=env)
        terminal = {"session_id": "s", "terminal_id": made.terminal_id}
        waiting = asyncio.create_task(client.wait_for_terminal_exit(**terminal))
        while not (output := (await client.terminal_output(**terminal)).output):
            await asyncio.sleep(0.01)
        await client.kill_terminal(**terminal)
        text = f"{asked.outcome.option_id}, {output.strip()}, {(await waiting).exit_code}"
        await client.release_terminal(**terminal)
        content = schema.TextContentBlock(type="text", text=text)
        chunk = schema.AgentMessageChunk(session_update="agent_message_chunk", content=content)
        await client.session_update(session_id="s", update=chunk)
        return schema.PromptResponse(stop_reason="end_turn")

asyncio.run(acp.run_agent(Agent()))
"""


@pytest.mark.builds_images
def test_an_agent_on_the_official_acp_sdk_from_pip(backend_name):
    manifest = 'protocol = "acp"\ncommand = ["{python}", "{adapter}/agent.py"]\n'
    manifest += '[install]\npip = ["agent-client-protocol==1.2.0"]\n'
    [result] = run(backend_name, files.task(), files.write("mine", {"adapter.toml": manifest, "agent.py": ACP_AGENT}))
    assert (result["passed"], result["stop"]) == (True, "finished"), log(result, "stderr.log")
    assert transcript(result)["extra"]["answer"] == "allow_once, a b, 137"


def test_another_version_of_acp_is_named(any_backend):
    [result] = run(any_backend, files.task(), shim("new", 'send(id=task["id"], result={"protocolVersion": 2})', "acp"))
    assert result["stop"] == "protocol_error" and "version 2" in result["flags"][0]
