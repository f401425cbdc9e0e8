"""workspace.py [BACKEND...]: what a large workspace adds to a trial, at one job.

The agent changes one line, and pytest grades that. A later trial's figures are from a run of six less a run of one, as
the median of three rounds. In a task's first run, which is cold, the agent also renames a folder. If growth is linear,
each size adds the same time for a file.
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path
from statistics import median

from commands import TRIALBOX, cost_of, write_files
from tabulate import tabulate

from trialbox.core.errors import InputError
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings

SIZES, LATER, ROUNDS = (0, 2_000, 20_000), 5, 3
MEAN_BYTES, FILES_A_FOLDER = 2_000, 25
FIX = "sed -i 's/x - 1/x + 1/' calc.py"
AGENTS = {"fixer": FIX, "renamer": f"python -c \"import os; os.rename('src', 'moved')\" && {FIX}"}


def write_task(folder, size):
    chance = random.Random(size)
    files = {
        "task.toml": '[[graders]]\nkind = "tests"\ncommand = "pytest -q tests"\n',
        "prompt.md": f"Make f(x) in calc.py return x + 1. This is {folder}, which no cache knows.\n",
        "workspace/calc.py": "def f(x):\n    return x - 1\n",
        "workspace/src/__init__.py": "",
        "solution/calc.py": "def f(x):\n    return x + 1\n",
        "hidden/tests/test_calc.py": "from calc import f\n\ndef test_f():\n    assert f(1) == 2\n",
    }
    for number in range(size):
        part = number // FILES_A_FOLDER
        path = f"workspace/{'lib' if part else 'src'}/package{part // 20}/part{part}/module{number}.py"
        files[path] = "# " + chance.randbytes(chance.randrange(MEAN_BYTES)).hex()
    write_files(folder, files)


def run(task, agent, backend, repeats):
    """The seconds of the whole command, and the bytes that it stored."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "run")
        options = ["--agent", task.parent / agent, "--backend", backend, "--jobs", "1", "--repeats", str(repeats)]
        cost = cost_of([TRIALBOX, "run", task, *options, "--out", out])
        assert [json.loads(line)["passed"] for line in (out / "run.jsonl").read_text().splitlines()] == [True] * repeats
        return cost.seconds, sum(path.stat().st_size for path in out.rglob("*") if path.is_file())


def one_round(task, backend):
    (one, small), (more, large) = (run(task, "fixer", backend, repeats) for repeats in (1, 1 + LATER))
    return one, (more - one) / LATER, (large - small) / LATER


def rows(root, backend):
    with choose_backend(Settings(backend=backend)) as (chosen, _):
        chosen.prepare(None, None, print)
    laters = []
    for size in SIZES:
        task = root / str(size)
        cold, _ = run(task, "renamer", backend, 1)
        warm, later, stored = map(median, zip(*(one_round(task, backend) for _ in range(ROUNDS)), strict=True))
        laters.append(later)
        added = later - laters[0]
        yield backend, size, cold, warm, later, added, size and 1e6 * added / size, stored / 1000, os.getloadavg()[0]


def main(root):
    for size in SIZES:
        write_task(root / str(size), size)
    for name, script in AGENTS.items():
        manifest = f'protocol = "command"\ncommand = {json.dumps(["sh", "-c", script])}\n'
        write_files(root / name, {"adapter.toml": manifest})
    table = []
    for backend in sys.argv[1:] or ("docker", "bwrap"):
        try:
            table += rows(root, backend)
        except InputError as error:
            print(f"not measured: {error}", file=sys.stderr)
    heads = [
        "",
        "files",
        "cold run, s",
        "warm run, s",
        "later trial, s",
        "added, s",
        "a file, µs",
        "stored, KB",
        "load",
    ]
    print(tabulate(table, heads, floatfmt=".2f", intfmt=","))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
