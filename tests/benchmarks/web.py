"""web.py [BACKEND...]: what `arc grade` costs beyond the install, build and Playwright commands themselves.

By hand, one script runs them with the platform's own configuration, so with no trace. It runs in a single sandbox,
which has the same Node, npm cache and Chromium, and is already open and filled when the clock starts.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tabulate import tabulate

from trialbox.core.errors import InputError
from trialbox.core.layout import WORKSPACE
from trialbox.core.sandbox import Command, SandboxSpec
from trialbox.core.tree import overlay
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings
from trialbox.tasks.discover import find_tasks, select_tasks

ROUNDS = 3
BY_HAND = """
install="npm install --include=optional --no-audit --no-fund"
(cd frontend && $install && npm run build)
(cd backend && $install)
(cd backend && HOST=0.0.0.0 PORT=3000 npm run start) &
until (: </dev/tcp/127.0.0.1/3000) 2>/dev/null; do sleep 0.05; done
cd tests
ln -s /opt/web/node_modules .
echo '{"type": "module"}' >package.json
echo 'export default {timeout: 10000, expect: {timeout: 10000}, reporter: "json",
  use: {baseURL: "http://127.0.0.1:3000", channel: "chromium"}};' >playwright.config.ts
export E2E_BASE_URL=http://127.0.0.1:3000
npx playwright test --list
npx playwright test --workers=1
"""


def by_hand(backend, task):
    with backend.open(SandboxSpec(backend.prepare(task, None, print), task.limits)) as sandbox:
        sandbox.put(WORKSPACE, overlay(task.solution, task.hidden))
        start = time.perf_counter()
        assert sandbox.spawn(Command(["bash", "-ec", BY_HAND])).wait() == 0
        return time.perf_counter() - start


def graded(name, task):
    with tempfile.TemporaryDirectory() as out:
        folder, options = task.ref.folder, ["--backend", name, "--out", out]
        start = time.perf_counter()
        argv = [sys.executable, "-m", "trialbox", "arc", "grade", folder / "solution", folder, *options]
        subprocess.run(argv, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        assert json.loads(Path(out, "grade.json").read_text())["passed"]
    return seconds


def rows(name):
    with choose_backend(Settings(backend=name)) as (backend, _):
        for task in select_tasks(find_tasks(["web"]), ["counter", "booking"]):
            hand, ours = zip(*((by_hand(backend, task), graded(name, task)) for _ in range(ROUNDS)), strict=True)
            yield name, task.ref.id, median(hand), median(ours), median(ours) - median(hand), os.getloadavg()[0]


if __name__ == "__main__":
    table = []
    for name in sys.argv[1:] or ("docker", "bwrap"):
        try:
            table += rows(name)
        except InputError as error:
            print(f"not measured: {error}", file=sys.stderr)
    print(tabulate(table, ["backend", "task", "by hand", "arc grade", "more", "load"], floatfmt=".2f"))
