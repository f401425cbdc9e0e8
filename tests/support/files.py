"""Tasks and agents to test with."""

from pathlib import Path

TASK = '[[graders]]\nkind = "tests"\ncommand = "pytest -q tests"\n'
WRONG, RIGHT = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"
FIX = "sed -i 's/a - b/a + b/' calc.py"
ASK = """python -c "import os, urllib.request as r
headers = {'x-api-key': os.environ['OPENAI_API_KEY']}
r.urlopen(r.Request(os.environ['OPENAI_BASE_URL'] + '/chat/completions', b'{}', headers)).read()" """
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
