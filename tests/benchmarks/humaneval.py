"""HumanEval by `oracle` on bubblewrap, beside pytest run directly on each solution at the same jobs."""

import argparse
import shlex
import shutil
import subprocess
import tempfile
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from commands import TRIALBOX, alternately, cost_of, oracle_run
from human_eval.data import HUMAN_EVAL
from tabulate import tabulate


def pytest_directly(root, tasks, jobs):
    """The very Python and pytest that the sandboxes get, on files that are already in place."""
    [python] = root.glob("cache/host/python-*/bin/python")
    commands = {}
    for task in tasks:
        for part in ("solution", "hidden"):
            shutil.copytree(task / part, root / "direct" / task.name, dirs_exist_ok=True)
        [grader] = tomllib.loads((task / "task.toml").read_text())["graders"]
        commands[root / "direct" / task.name] = [python, "-m", *shlex.split(grader["command"])]

    def test(folder):
        subprocess.run(commands[folder], cwd=folder, env={"LANG": "C.UTF-8"}, check=True, capture_output=True)

    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(test, commands))
    seconds = time.perf_counter() - start
    shutil.rmtree(root / "direct")
    return seconds


def main(root, count, jobs, rounds):
    cost_of([TRIALBOX, "import", "humaneval", HUMAN_EVAL, "--out", root / "tasks"])
    tasks = sorted(root.glob("tasks/HumanEval/*"), key=lambda task: int(task.name))
    for task in tasks[count:]:
        shutil.rmtree(task)
    del tasks[count:]
    works = {
        "trialbox": lambda: oracle_run(root, len(tasks), "bwrap", jobs).seconds,
        "pytest": lambda: pytest_directly(root, tasks, jobs),
    }
    times = alternately(works, rounds)
    medians = {name: median(seconds[1:]) for name, seconds in times.items()}
    rows = [(name, times[name][0], seconds, seconds / medians["pytest"]) for name, seconds in medians.items()]
    header = [f"{len(tasks)} tasks, {jobs} at once", "first run, s", "median of the rest, s", "times pytest's"]
    print(tabulate(rows, header, floatfmt=".2f"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=164)
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=3, help="After the first.")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), args.tasks, args.jobs, args.rounds)
