"""What a cluster adds to a trial, a model call and a gigabyte: one worker against a local run, one trial at a time."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).parents[1]))

from support import files
from support.cluster import Cluster, certificates
from support.command import TRIALBOX, lines
from support.upstream import Upstream

TRIALS, CALLS, MEGABYTES, ROUNDS = 60, 200, 200, 3
BACKEND = sys.argv[1] if sys.argv[1:] else "bwrap"
TASK = {"task.toml": '[[graders]]\nkind = "file"\npath = "calc.py"\ncontains = "a + b"\n'}
PARTS = ("client", "scheduler", "worker")


def cpu_of(processes):
    return [sum(psutil.Process(process.pid).cpu_times()[:2]) for process in processes]


def between(cluster, arguments, first, last):
    """The seconds, and each part's CPU seconds, between two lines of a run's progress."""
    shutil.rmtree("run", ignore_errors=True)
    where = ["--cluster", cluster.address] if cluster else ["--jobs", "1"]
    argv = [*TRIALBOX, "run", *map(str, arguments), *where, "--backend", BACKEND, "--out", "run"]
    env = os.environ | (cluster.tls if cluster else {})
    with subprocess.Popen(argv, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as client:
        processes = [client, *(cluster.processes[name] for name in PARTS[1:] if cluster)]

        def now():
            return [time.perf_counter(), *cpu_of(processes)]

        marks = [] if first else [now()]
        marks += [now() for line in client.stderr if line.startswith((first or last, last))]
    assert client.returncode == 0 and len(marks) == 2
    return [after - before for before, after in zip(*marks, strict=True)]


def milliseconds(measure, count):
    return [1000 * median(values) / count for values in zip(*(measure() for _ in range(ROUNDS)), strict=True)]


def a_trial(cluster):
    arguments = ("calc", "--agent", "nop", "--repeats", TRIALS + 1)
    return milliseconds(lambda: between(cluster, arguments, "[1/", f"[{TRIALS + 1}/"), TRIALS)


def a_call(cluster, upstream):
    loop = f"for _ in range({CALLS}): r.urlopen("
    agent = files.agent("asker", files.ASK.replace("r.urlopen(", loop))
    model = ("--model", "openai/m", "--base-url", upstream.url, "--price", "1,1,1", "--budget", 1000)
    spent = milliseconds(lambda: between(cluster, ("calc", "--agent", agent, *model), "1 trial on", "[1/"), CALLS)
    assert lines()[0]["usage"]["calls"] == CALLS
    return spent


def an_idle_second(cluster):
    """What Dask uses by itself, which is in every other row too."""
    processes = [cluster.processes[name] for name in PARTS[1:]]
    before = cpu_of(processes)
    time.sleep(4)
    return [1000, 0, *(250 * (now - then) for now, then in zip(cpu_of(processes), before, strict=True))]


def a_gigabyte(tls):
    """The first run sends a large task, and the second finds it there."""
    task = files.task("large", TASK | {"hidden/noise": os.urandom(MEGABYTES << 20)})
    with Cluster(BACKEND, Path("caches").absolute(), tls=tls) as cluster:
        cluster.add("worker")
        cluster.tls["TRIALBOX_CACHE_DIR"] = str(Path("caches/client").absolute())
        between(cluster, ("calc", "--agent", "nop"), None, "Worker")
        cold, warm = (between(cluster, (task, "--agent", "nop"), None, "Worker") for _ in range(2))
    return [1000 * (one - other) * 1024 / MEGABYTES for one, other in zip(cold, warm, strict=True)]


def main():
    files.task(changes=TASK)
    tls = certificates("tls")
    with Upstream() as upstream:
        rows = {"a trial, local": a_trial(None), "a call under --budget, local": a_call(None, upstream)}
        for name, variables in (("TCP", {}), ("TLS", tls)):
            with Cluster(BACKEND, tls=variables) as cluster:
                cluster.add("worker")
                rows[f"a trial, {name}"] = a_trial(cluster)
                if variables:
                    rows[f"a call under --budget, {name}"] = a_call(cluster, upstream)
                    rows["an idle second"] = an_idle_second(cluster)
            shutil.rmtree("cluster")
    rows["a gigabyte to a worker, TLS"] = a_gigabyte(tls)
    headers = [f"milliseconds on {BACKEND}", "elapsed", *(f"CPU, {part}" for part in PARTS)]
    print(tabulate([(name, *row) for name, row in sorted(rows.items())], headers, floatfmt=".1f"))
    for name in ("TCP", "TLS"):
        (elapsed, *cpu), local = rows[f"a trial, {name}"], rows["a trial, local"]
        print(f"Dispatch over {name} adds {elapsed - local[0]:.1f} ms a trial, and {sum(cpu) - local[1]:.1f} ms of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
