"""Runs the real command, as a process."""

import gzip
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

TRIALBOX = [sys.executable, "-m", "trialbox"]


def trialbox(*arguments, env=(), status=0):
    argv = [*TRIALBOX, *map(str, arguments)]
    done = subprocess.run(argv, capture_output=True, text=True, env=os.environ | dict(env), check=False)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def run(backend, tasks, *agents, options=(), out="run", **expectations):
    """The lines of run.jsonl."""
    flags = [word for agent in agents for word in ("--agent", agent)]
    trialbox("run", tasks, *flags, "--backend", backend, "--jobs", 2, "--out", out, *options, **expectations)
    return lines(out)


def lines(out="run"):
    return [json.loads(line) for line in Path(out, "run.jsonl").read_text(encoding="utf-8").splitlines()]


def by_agent(results):
    return {result["agent"]: result for result in results}


def log(result, name="stdout.log", out="run"):
    return Path(out, result["folder"], name).read_text(errors="replace")


def files_holding(text, folder="run"):
    def holds(path):
        with suppress(FileNotFoundError), (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            return text.encode() in file.read()

    return [path for path in Path(folder).rglob("*") if path.is_file() and holds(path)]


def processes_with(marker):
    return [found.pid for found in psutil.process_iter(["cmdline"]) if marker in " ".join(found.info["cmdline"] or ())]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return holds
