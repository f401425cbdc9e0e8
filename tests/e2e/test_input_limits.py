"""Each refusal comes from the real command, under a cap on memory and processor time."""

import gzip
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support import files

CAPPED = """
import io, json, resource, sys
from contextlib import redirect_stderr, suppress
from trialbox.cli.main import trialbox
resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for line in json.load(sys.stdin):
    with redirect_stderr(io.StringIO()) as said:
        status = trialbox(line.split(), standalone_mode=False)
    print(json.dumps([status, said.getvalue()]), flush=True)
"""
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MERGES = "id: A\na0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
REFUSALS = {
    "run big-task": "task.toml: it has more than 16 MB",
    "run big-prompt": "prompt.md: it has more than 64 MB",
    "run big-tree": "requirements.yaml: it has more than 2 MB",
    "run calc --config big.json": "big.json: it has more than 64 MB",
    "run calc --config pipe.json": "pipe.json: it is a folder, pipe or device",
    "run calc --config laughs.yaml": "repeated to more than 1,000,000 characters",
    "run merges": "repeated to more than 1,000,000 characters",
    **{f"run calc --config {name}": "beyond 100 levels" for name in ("a.yaml", "a.json", "a.toml", "dots.toml")},
    "run calc --agent nop --repeats 1000000000": "less than or equal to 10000",
    "run calc --agent deep.zip": "is over 100 folders deep",
    "run calc --agent large.zip": "it unpacks to more than 400 MB",
    "import humaneval big.json --out o": "line 1: it has more than 64 MB",
    "import humaneval a.jsonl.gz --out o": "it unpacks to more than 200 times its size",
}


def capped(*lines):
    done = subprocess.run(
        [sys.executable, "-c", CAPPED], input=json.dumps(lines), capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return list(map(json.loads, done.stdout.splitlines()))


def enlarge(path):
    with open(path, "ab") as file:
        file.truncate(4 << 30)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")
def test_past_each_limit_the_refusal_is_clear():
    for name in ("calc", "big-task", "big-prompt"):
        files.task(name)
    for name, text in {"big-tree": "id: A\n", "merges": MERGES}.items():
        files.write(name, {"requirements.yaml": text})
    for path in ("big-task/task.toml", "big-prompt/prompt.md", "big-tree/requirements.yaml", "big.json"):
        enlarge(path)
    deep = "[" * 100_000
    files.write(".", {"a.yaml": deep, "a.json": deep, "a.toml": f"a = {deep}", "dots.toml": "a." * 100_000 + "a = 1"})
    files.write(".", {"laughs.yaml": LAUGHS, "a.jsonl.gz": gzip.compress(b" " * (1 << 20) + b"\n") * 100})
    os.mkfifo("pipe.json")
    with zipfile.ZipFile("deep.zip", "w") as archive:
        archive.writestr("a/" * 30_000 + "b", "")
    with zipfile.ZipFile("large.zip", "w") as archive:
        archive.writestr("main.py", "")
        archive.infolist()[0].file_size = 1 << 30
    for (line, message), (status, said) in zip(REFUSALS.items(), capped(*REFUSALS), strict=True):
        assert status == 2 and message in said and len(said) < 400, line
    assert not Path("results").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")
def test_a_dotenv_that_doubles_itself():
    files.write(".", {".env": "A=x\n" + "A=${A}${A}\n" * 60})
    [(status, said)] = capped("run smoke")
    assert status == 2 and ".env, line 22: with each ${NAME} filled in, it passes 2 MB" in said
