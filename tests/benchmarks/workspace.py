"""What a large workspace adds to a trial. The agent changes one line, and pytest grades that in a second sandbox."""

import json
import random
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from statistics import median

from tabulate import tabulate

from trialbox.core.errors import InputError
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings

SIZES, LATER_TRIALS, ROUNDS = (0, 2_000, 20_000), 5, 3
FILE_BYTES, FILES_A_FOLDER = 2_000, 25
RUNS = count()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def write_task(folder, size):
    chance = random.Random(size)
    files = {
        "task.toml": '[[graders]]\nkind = "tests"\ncommand = "pytest -q tests"\n',
        "prompt.md": "Make f(x) in calc.py return x + 1.\n",
        "workspace/calc.py": "def f(x):\n    return x - 1\n",
        "solution/calc.py": "def f(x):\n    return x + 1\n",
        "hidden/tests/test_calc.py": "from calc import f\n\ndef test_f():\n    assert f(1) == 2\n",
    }
    for number in range(size):
        part = number // FILES_A_FOLDER
        text = "# " + chance.randbytes(chance.randrange(FILE_BYTES)).hex()
        files[f"workspace/src/package{part // 20}/part{part}/module{number}.py"] = text
    return write(folder, files)


def write_agent(folder, script):
    return write(folder, {"adapter.toml": f'protocol = "command"\ncommand = {json.dumps(["sh", "-c", script])}\n'})


def run(task, agent, backend, repeats):
    """The seconds of the whole command, and its folder."""
    out = task.parent / f"run-{next(RUNS)}"
    options = ["--agent", agent, "--backend", backend, "--jobs", "1", "--repeats", str(repeats), "--out", out]
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "trialbox", "run", task, *options], check=True, capture_output=True)
    seconds = time.perf_counter() - start
    assert [json.loads(line)["passed"] for line in (out / "run.jsonl").read_text().splitlines()] == [True] * repeats
    return seconds, out


def stored(out):
    return sum(path.stat().st_size for path in out.rglob("*") if path.is_file())


def measure(task, agent, backend):
    """A run of one trial, and the seconds and bytes of each further trial."""
    rounds = []
    for _ in range(ROUNDS):
        (one, small), (more, large) = (run(task, agent, backend, repeats) for repeats in (1, 1 + LATER_TRIALS))
        rounds.append((one, (more - one) / LATER_TRIALS, (stored(large) - stored(small)) / LATER_TRIALS))
    return map(median, zip(*rounds, strict=True))


def main(root, backends):
    tasks = {size: write_task(root / f"files-{size}", size) for size in SIZES}
    fix = "sed -i 's/x - 1/x + 1/' calc.py"
    agent = write_agent(root / "fixer", fix)
    renamer = write_agent(root / "renamer", f"python -c \"import os; os.rename('src/package0', 'moved')\" && {fix}")
    rows = []
    for backend in backends:
        try:
            with choose_backend(Settings(backend=backend)):
                pass
        except InputError as error:
            print(f"not measured: {error}", file=sys.stderr)
            continue
        for size, task in tasks.items():
            cold, _ = run(task, renamer if size else agent, backend, 1)
            one, later, size_stored = measure(task, agent, backend)
            if not size:
                least = later
            rows.append(
                (
                    backend,
                    size,
                    cold,
                    one,
                    later,
                    later - least,
                    size and 1e6 * (later - least) / size,
                    size_stored / 1000,
                )
            )
    heads = ["", "files", "cold run, s", "warm run, s", "later trial, s", "added, s", "added a file, µs", "stored, KB"]
    print(tabulate(rows, heads, floatfmt=".2f", intfmt=","))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), sys.argv[1:] or ("docker", "bwrap"))
