"""Whether time and memory hold as a run grows tenfold: `oracle` on bubblewrap, with two sandboxes a trial."""

import argparse
import tempfile
from pathlib import Path

from commands import oracle_run, write_files
from tabulate import tabulate


def write_tasks(root, tasks):
    for number in range(tasks):
        files = {
            "task.toml": '[[graders]]\nkind = "command"\ncommand = "cmp -s calc.py expected.py"\n',
            "prompt.md": f"Make f(x) in calc.py return x + {number}.\n",
            "workspace/calc.py": "def f(x):\n    return x - 1\n",
            "solution/calc.py": f"def f(x):\n    return x + {number}\n",
            "hidden/expected.py": f"def f(x):\n    return x + {number}\n",
        }
        write_files(root / "tasks" / f"t{number}", files)


def measure(trials, repeats, jobs):
    with tempfile.TemporaryDirectory() as folder:
        write_tasks(root := Path(folder), trials // repeats)
        oracle_run(root, 1, "bwrap", jobs, "--task", "t0")  # Preparing the environment would flatter the ratio.
        return oracle_run(root, trials, "bwrap", jobs, "--repeats", str(repeats))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, nargs="+", default=[1000, 10000])
    parser.add_argument("--repeats", type=int, default=1, help="Of each task. With 1, there is a task for each trial.")
    parser.add_argument("--jobs", type=int, default=4)
    args = parser.parse_args()
    if any(trials % args.repeats for trials in args.trials):
        parser.error("--repeats must divide each number of --trials")
    costs = [measure(trials, args.repeats, args.jobs) for trials in args.trials]
    rows = [
        (trials, trials // args.repeats, cost.seconds, cost.seconds / costs[0].seconds, cost.peak_mb)
        for trials, cost in zip(args.trials, costs, strict=True)
    ]
    print(tabulate(rows, ["trials", "tasks", "seconds", "times the first", "runner's peak, MB"], floatfmt=".1f"))
