"""trialbox beside Harbor and Inspect AI, in turn, on the same Docker engine. Needs root and the `docker` command."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from commands import TRIALBOX, alternately, cost_of, oracle_run
from peer_job import harbor_run, inspect_run, write_job
from peers import VERSIONS, install, offline
from tabulate import tabulate

HARBOR, INSPECT = f"Harbor {VERSIONS['harbor']}", f"Inspect AI {VERSIONS['inspect-ai']}"


def show(title, times):
    medians = {name: median(seconds[1:]) for name, seconds in times.items()}
    peer = min(seconds for name, seconds in medians.items() if name in (HARBOR, INSPECT))
    rows = [(name, seconds[0], medians[name], peer / medians[name]) for name, seconds in times.items()]
    header = [title, "first run, s", "median of the rest, s", "times the fastest peer"]
    print(tabulate(rows, header, floatfmt=("", ".2f", ".2f", ".1f")), end="\n\n", flush=True)


def help_times(root):
    """Both start in the same wrapper, whose few milliseconds count against the faster."""
    programs = {HARBOR: install("harbor", "harbor"), "trialbox": TRIALBOX}
    works = {
        name: lambda program=program: cost_of(offline([program, "--help"], root)).seconds
        for name, program in programs.items()
    }
    return alternately(works, 9)


def job_times(root, tasks, jobs, rounds):
    """Each backend begins with an empty cache. The engine keeps its images."""
    for name in ("peers", "docker", "bwrap"):
        write_job(root / name, tasks)
    works = {
        HARBOR: lambda: harbor_run(root / "peers", tasks, jobs).seconds,
        INSPECT: lambda: inspect_run(root / "peers", tasks, jobs).seconds,
        "trialbox on Docker": lambda: oracle_run(root / "docker", tasks, "docker", jobs).seconds,
        "trialbox on bubblewrap": lambda: oracle_run(root / "bwrap", tasks, "bwrap", jobs).seconds,
    }
    return alternately(works, rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=20)
    parser.add_argument("--jobs", type=int, nargs="*", default=[4, 1], help="With none, only --help is timed.")
    parser.add_argument("--rounds", type=int, default=3, help="After the first.")
    args = parser.parse_args()
    if os.geteuid() or subprocess.getstatusoutput("docker compose ls")[0]:
        print("not measured: the peers need root, a Docker engine and `docker compose`", file=sys.stderr)
        sys.exit()
    with tempfile.TemporaryDirectory() as folder:
        show("--help", help_times(Path(folder)))
        for jobs in args.jobs:
            show(
                f"{args.tasks} tasks, {jobs} at once", job_times(Path(folder, str(jobs)), args.tasks, jobs, args.rounds)
            )
