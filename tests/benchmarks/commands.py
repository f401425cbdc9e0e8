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
    peak_mb: float
    """Of its largest process."""


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def cost_of(argv, **options):
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        with subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options) as process:
            _, status, usage = os.wait4(process.pid, 0)
        cost = Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)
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
