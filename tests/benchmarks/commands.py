"""Times whole processes, and checks that a run of trialbox solved every task."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

TRIALBOX = str(Path(sys.executable).with_name("trialbox"))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    """With those of the children that it waited for, which most sandboxes are not."""
    peak_mb: float
    """Of its largest process."""


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def write_fixes(root, tasks, kind, command):
    """One-line fixes in root/tasks, with one grader."""
    for number in range(tasks):
        files = {
            "task.toml": f'[[graders]]\nkind = "{kind}"\ncommand = "{command}"\n',
            "prompt.md": f"Make f(x) in calc.py return x + {number}.\n",
            "workspace/calc.py": "def f(x):\n    return x - 1\n",
            "solution/calc.py": f"def f(x):\n    return x + {number}\n",
            "hidden/test_calc.py": f"from calc import f\n\ndef test_f():\n    assert f(1) == {1 + number}\n",
        }
        write_files(root / "tasks" / f"t{number}", files)


def cost_of(argv, **options):
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        with subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options) as process:
            _, status, usage = os.wait4(process.pid, 0)
        cost = Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
        if status:
            output.seek(0)
            sys.exit(f"{output.read()[-3000:].decode(errors='replace')}\nThis failed: {' '.join(map(str, argv))}")
    return cost


def oracle_run(root, trials, backend, jobs, *more):
    """On the tasks in root/tasks. The cache is root/cache, so the first run is a cold one."""
    out, env = root / "run", os.environ | {"TRIALBOX_CACHE_DIR": str(root / "cache")}
    options = ["--agent", "oracle", "--backend", backend, "--jobs", str(jobs), "--out", out, *more]
    cost = cost_of([TRIALBOX, "run", "tasks", *options], cwd=root, env=env)
    with (out / "run.jsonl").open() as lines:
        solved = sum(json.loads(line)["passed"] is True for line in lines)
    if solved != trials:
        sys.exit(f"trialbox solved {solved} of {trials} on {backend}.")
    shutil.rmtree(out)
    return cost


def alternately(works, rounds):
    """The seconds that each work gave in a first round and in so many more, by name."""
    times = {name: [] for name in works}
    for _ in range(1 + rounds):
        for name, work in works.items():
            times[name].append(work())
    return times
