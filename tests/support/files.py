"""Tasks and agents to test with."""

from pathlib import Path

TASK = '[[graders]]\nkind = "tests"\ncommand = "pytest -q tests"\n'
WRONG, RIGHT = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"
FIX = "sed -i 's/a - b/a + b/' calc.py"
ASK = """python -c "import os, urllib.request as r
headers = {'x-api-key': os.environ['OPENAI_API_KEY']}
r.urlopen(r.Request(os.environ['OPENAI_BASE_URL'] + '/chat/completions', b'{}', headers)).read()" """
MCP_TABLE = """[mcp_servers.words]
command = ["python3", "{server}/server.py"]
folder = "words"
env = { MEANING = "${HOME} plus" }
"""
MCP_SERVER = """import json, os, sys
for request in map(json.loads, sys.stdin):
    given, tool = request.get("params") or {}, {"name": "lookup", "description": "Look a word up."}
    tool["inputSchema"] = {"type": "object", "properties": {"word": {"type": "string"}}}
    hello = {"protocolVersion": given.get("protocolVersion"), "capabilities": {"tools": {}}}
    text = f"{given.get('arguments', {}).get('word')} means {os.environ['MEANING']}"
    result = {
        "initialize": {**hello, "serverInfo": {"name": "words", "version": "1"}},
        "tools/list": {"tools": [tool]},
        "tools/call": {"content": [{"type": "text", "text": text}]},
    }.get(request.get("method"))
    if "id" in request:
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""
CALC = {
    "task.toml": TASK,
    "prompt.md": "Fix add in calc.py.\n",
    "workspace/calc.py": WRONG,
    "workspace/tests/test_seen.py": "from calc import add\n\ndef test_zero():\n    assert add(1, 0) == 1\n",
    "hidden/tests/test_hidden.py": "from calc import add\n\ndef test_sum():\n    assert add(1, 2) == 3\n",
    "solution/calc.py": RIGHT,
}


def write(folder, files):
    """A value of None leaves the file out."""
    for name, content in files.items():
        if content is not None:
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(folder)


def task(folder="calc", changes=()):
    return write(folder, CALC | dict(changes))


def agent(name, script, manifest=""):
    manifest = 'protocol = "command"\ncommand = ["bash", "{adapter}/agent.sh"]\n' + manifest
    return write(Path("agents", name), {"adapter.toml": manifest, "agent.sh": script})
