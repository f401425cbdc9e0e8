"""Whether time and memory hold as a run grows tenfold: `oracle` on bubblewrap, with two sandboxes a trial."""

import argparse
import tempfile
from pathlib import Path

from commands import oracle_run, write_fixes
from tabulate import tabulate


def measure(trials, repeats, jobs):
    with tempfile.TemporaryDirectory() as folder:
        write_fixes(root := Path(folder), trials // repeats, "command", "grep -q + calc.py")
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
        (trials, trials // args.repeats, cost.seconds, cost.seconds / costs[0].seconds, cost.cpu_seconds, cost.peak_mb)
        for trials, cost in zip(args.trials, costs, strict=True)
    ]
    header = ["trials", "tasks", "seconds", "times the first", "runner's CPU, s", "runner's peak, MB"]
    print(tabulate(rows, header, floatfmt=".1f"))
