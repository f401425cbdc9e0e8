"""What a trial costs beyond its work: 20 one-line fixes at 4 jobs, on each backend that this machine has."""

import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from commands import TRIALBOX, oracle_run, write_fixes
from tabulate import tabulate

from trialbox.core.errors import InputError
from trialbox.core.layout import WORKSPACE
from trialbox.core.sandbox import Command, SandboxSpec
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings
from trialbox.tasks.discover import find_tasks, select_tasks

TASKS, JOBS, ROUNDS = 20, 4, 5
RUNS = count()


def seconds(work):
    """The median, after a round that warms the caches."""
    times = []
    for _ in range(ROUNDS + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times[1:])


def two_sandboxes(backend, spec, task):
    tree = task.workspace
    for _ in range(2):
        with backend.open(spec) as sandbox:
            sandbox.put(WORKSPACE, tree)
            assert sandbox.spawn(Command(["true"])).wait() == 0
            sandbox.kill()
            tree = sandbox.get(WORKSPACE, tree).tree


def sandboxes_alone(name, tasks):
    with choose_backend(Settings(backend=name)) as (backend, _), ThreadPoolExecutor(JOBS) as pool:
        trial = partial(two_sandboxes, backend, SandboxSpec(backend.prepare(None, None, print)))
        return seconds(lambda: list(pool.map(trial, tasks)))


def interrupting(root, backend):
    """The longest that Ctrl-C takes, at moments spread over a run's start and its trials."""
    longest = 0
    for hundredths in range(30, 150, 5):
        options = ["--agent", "basic=scripted/solve", "--repeats", "9", "--backend", backend, "--jobs", str(JOBS)]
        argv = [TRIALBOX, "run", root / "tasks", *options, "--out", root / f"run-{next(RUNS)}"]
        with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as runner:
            time.sleep(hundredths / 100)
            start = time.perf_counter()
            runner.send_signal(signal.SIGINT)
            assert runner.wait() in (130, -signal.SIGINT), runner.returncode  # The latter while Python starts.
        longest = max(longest, time.perf_counter() - start)
    return longest


def pytest_alone(root):
    """The same tests with no runner and no sandbox."""
    folders = list((root / "tasks").iterdir())

    def test(folder):
        env = {"PYTHONPATH": str(folder / "solution"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        argv = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        subprocess.run(argv, cwd=folder / "hidden", env=env, check=True, capture_output=True)

    with ThreadPoolExecutor(JOBS) as pool:
        return seconds(lambda: list(pool.map(test, folders)))


def main(root):
    write_fixes(root, TASKS, "tests", "pytest -q")
    tasks = select_tasks(find_tasks([str(root / "tasks")]), ())
    rows = [(f"pytest alone, {TASKS} times", pytest_alone(root))]
    for name in ("docker", "bwrap"):
        try:
            rows.append((f"{name}: the {2 * TASKS} sandboxes alone", sandboxes_alone(name, tasks)))
        except InputError as error:
            print(f"not measured: {error}", file=sys.stderr)
            continue
        rows.append((f"{name}: the whole command, with pytest", seconds(partial(oracle_run, root, TASKS, name, JOBS))))
        rows.append((f"{name}: Ctrl-C, at worst", interrupting(root, name)))
    print(tabulate(rows, ["work", "seconds"], floatfmt=".2f"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
