"""One-line fixes in Harbor's format on one prebuilt image, and how each peer, tuned to its fastest, runs them."""

import json
import shutil
import subprocess
import sys

from commands import cost_of, write_files
from peers import install, offline

IMAGE = "peer-task:1"
_DOCKERFILE = """FROM debian:trixie-slim
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends python3
WORKDIR /app
RUN printf 'def f(x):\\n    return x - 1\\n' > calc.py
"""
_FAST = "    network_mode: none\n    init: true\n    stop_grace_period: 0s\n"
_INSPECT_TASK = """from pathlib import Path
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import solver
from inspect_ai.util import sandbox

@solver
def oracle():
    async def solve(state, generate):
        await sandbox().exec(["bash", "-c", state.metadata["solve"]])
        return state
    return solve

@scorer(metrics=[accuracy()])
def tests():
    async def score(state, target):
        result = await sandbox().exec(["bash", "-c", state.metadata["check"]], timeout=60)
        return Score(value="C" if result.success else "I")
    return score

@task
def fix():
    read = lambda d: {"solve": (d / "solution/solve.sh").read_text(), "check": (d / "tests/check.sh").read_text()}
    samples = [Sample(id=d.name, input="fix", metadata=read(d)) for d in sorted(Path("tasks").iterdir())]
    return Task(dataset=samples, solver=oracle(), scorer=tests(), sandbox=("docker", "inspect.yaml"))
"""


def write_job(root, tasks):
    if subprocess.run(["docker", "image", "inspect", IMAGE], capture_output=True, check=False).returncode:
        build = ["docker", "build", "-q", "--network", "host", "-t", IMAGE, "-"]
        subprocess.run(build, input=_DOCKERFILE, text=True, check=True, stdout=sys.stderr)
    service = f"    image: {IMAGE}\n    x-local: true\n    command: tail -f /dev/null\n{_FAST}"
    files = {"harbor.yaml": f"services:\n  main:\n{_FAST}", "inspect.yaml": f"services:\n  default:\n{service}"}
    write_files(root, files | {"inspect_task.py": _INSPECT_TASK})
    for number in range(1, tasks + 1):
        check = f"cd /app && python3 -c 'from calc import f; assert f(1) == {1 + number}'"
        files = {
            "task.toml": 'schema_version = "1.4"\n[agent]\ntimeout_sec = 60\n'
            f'[environment]\ndocker_image = "{IMAGE}"\n',
            "instruction.md": f"Fix /app/calc.py so that f(x) returns x + {number}.\n",
            "solution/solve.sh": f"#!/bin/bash\nsed -i 's/x - 1/x + {number}/' /app/calc.py\n",
            "tests/check.sh": f"{check}\n",
            "tests/test.sh": f"#!/bin/bash\nif {check}; then r=1; else r=0; fi\necho $r > /logs/verifier/reward.txt\n",
        }
        write_files(folder := root / "tasks" / f"t{number:03d}", files)
        (folder / "environment").mkdir()


def harbor_run(root, tasks, jobs):
    options = f"run -p tasks -a oracle -n {jobs} -o out --job-name job -q -y --no-delete --extra-docker-compose"
    cost = cost_of(offline([install("harbor", "harbor"), *options.split(), root / "harbor.yaml"], root), cwd=root)
    results = [json.loads(path.read_text()) for path in root.glob("out/job/*/result.json")]
    _close(
        "Harbor", root, tasks, sum((one["verifier_result"] or {}).get("rewards") == {"reward": 1} for one in results)
    )
    return cost


def inspect_run(root, tasks, jobs):
    options = (
        f"eval inspect_task.py --model none --max-samples {jobs} --max-sandboxes {jobs} --max-subprocesses {2 * jobs} "
        "--sandbox-prebuilt --display none --no-log-realtime --ctl-server=false --log-format json --log-dir out"
    )
    cost = cost_of(offline([install("inspect-ai", "inspect"), *options.split()], root), cwd=root)
    samples = [one for path in root.glob("out/*_fix_*.json") for one in json.loads(path.read_text())["samples"]]
    _close("Inspect AI", root, tasks, sum(one["scores"]["tests"]["value"] == "C" for one in samples))
    return cost


def _close(peer, root, tasks, solved):
    if solved != tasks:
        sys.exit(f"{peer} solved {solved} of {tasks}.")
    shutil.rmtree(root / "out")
