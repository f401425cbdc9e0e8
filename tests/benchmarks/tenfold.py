"""tenfold.py [GROUP...]: each command on a small input, a usual one and one ten times that, on bubblewrap.

The text in the inputs is cut from Python's own library. Growth is the CPU time that the largest input adds to the
smallest, over what the usual one adds: 11 is linear. It is left out where the usual one adds too little to measure.
"""

import json
import os
import random
import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import chdir
from pathlib import Path

from commands import TRIALBOX, cost_of, write_files
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.history import Repo
from support.made_up import run_of, trial
from trialbox import assets
from trialbox.core.tree import read_tree
from trialbox.tasks.shared import Store

SCALES, LEAST_ADDED = (1, 10, 100), 0.1
CHANCE = random.Random(1)
LINES = [line for path in sorted(Path(os.__file__).parent.glob("*.py")) for line in path.read_text().splitlines(True)]
TASK = '[[graders]]\nkind = "command"\ncommand = "grep -q right answer.txt"\n'
FIX = "echo right >answer.txt"


def text(lines):
    start = CHANCE.randrange(len(LINES) - lines)
    return "".join(LINES[start : start + lines])


def sources(count):
    folders = ("src", "src", "lib", "docs", "tests")
    return {f"{CHANCE.choice(folders)}/part{n // 100}/m{n}.py": text(CHANCE.randrange(150)) for n in range(count)}


def write_task(folder, workspace):
    write_files(Path(folder), {"task.toml": TASK, "prompt.md": text(30), "solution/answer.txt": "right\n"})
    write_files(Path(folder, "workspace"), workspace | {"answer.txt": "wrong\n"})


def run_with(script):
    command = json.dumps(["sh", "-c", script])
    write_files(Path("editor"), {"adapter.toml": f'protocol = "command"\ncommand = {command}\n'})
    return "run tasks --agent ./editor --jobs 2 --out run"


def on_a_run(size):
    shutil.rmtree(min(Path("run/trials").iterdir()))
    yield size, "resume, one trial left", "resume run"
    yield size, "regrade", "regrade run"
    yield size, "report", "report run"
    yield size, "export", "export run --out workspaces"
    yield size, "export --patch", "export run --patch --out patches"


def many_tasks(scale):
    for number in range(scale):
        write_task(f"tasks/t{number}", sources(10))
    size = f"{scale} tasks"
    yield size, "run --list", "run tasks --list"
    yield size, "validate", "validate tasks --jobs 2"
    yield size, "run", run_with(FIX)
    yield from on_a_run(size)


def one_repository(scale):
    """The agent edits one file in ten, all through."""
    write_task("tasks/repository", sources(200 * scale))
    size = f"{200 * scale:,} files"
    yield size, "run --list", "run tasks --list"
    yield size, "validate", "validate tasks"
    yield size, "run", run_with(f"find . -name '*0.py' | xargs sed -i 's/self/this/' && {FIX}")
    yield from on_a_run(size)


def one_base(scale):
    """Tasks that start from the same 2,000 files: in a folder, as an import stores them, and in a clone."""
    repository, size = Repo(), f"{3 * scale} tasks"
    repository.commit("Start", sources(2000))
    shutil.copytree(repository.path, "folder/_shared/app")
    for kind, base in (("folder", "app"), ("stored", Store(Path("stored")).add(read_tree(repository.path)))):
        for number in range(3 * scale):
            write_files(Path(kind, f"t{number}"), {"task.toml": f'base = "{base}"\n{TASK}', "prompt.md": "Fix it."})
        yield size, f"run --list, one {kind} base", f"run {kind} --list"
    write_files(Path("yaml"), {f"t{n}.yaml": f"task_id: t{n}\nrequirements: Fix it.\n" for n in range(3 * scale)})
    yield size, "run --list, one clone", "run yaml --repo repo --test-cmd pytest --list"


def one_file(scale):
    write_task("tasks/file", {"long.py": text(500 * scale)})
    size = f"{500 * scale:,} lines"
    yield size, "run", run_with(f"sed -i 's/self/this/' long.py && {FIX}")
    yield size, "export --patch", "export run --patch --out patches"


def imports(scale):
    code = {"prompt": "def f(x):\n", "canonical_solution": "    return x\n", "entry_point": "f"}
    test = "def check(f):\n" + "".join(f"    assert f({n}) == {n}\n" for n in range(10))
    records = (code | {"task_id": f"HumanEval/{n}", "test": test} for n in range(16 * scale))
    Path("set.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    yield f"{16 * scale:,} records", "import humaneval", "import humaneval set.jsonl --out humaneval"
    yield f"{16 * scale:,} records", "run --list", "run humaneval --list"
    roles = {"solution": ["work.py"], "test": ["work_test.py"], "example": [".meta/example.py"]}
    for number in range(20 * scale):
        files = {name: text(80) for [name] in roles.values()} | {".docs/instructions.md": "Write it.\n" + text(30)}
        folder = Path(f"clone/python/exercises/practice/e{number}")
        write_files(folder, files | {".meta/config.json": json.dumps({"files": roles})})
    yield f"{20 * scale:,} exercises", "import polyglot", "import polyglot clone --out polyglot"
    repository = Repo()
    write_files(repository.path, {f"{path}.txt": content for path, content in sources(100 * scale).items()})
    for n in range(3):
        test = f"from calc import N\n\ndef test_n():\n    assert N == {n}\n"
        repository.commit(f"Make N equal {n}, as its users expect", {"calc.py": f"N = {n}\n", "test_calc.py": test})
    yield f"{100 * scale:,} files", "import git, two commits", "import git repo --out history"


def comparisons(scale):
    for name, tasks, agents in (("tasks", 10 * scale, 4), ("agents", 50, max(2, scale * 4 // 10))):
        slots = ((task, agent, repeat) for task in range(tasks) for agent in range(agents) for repeat in range(3))
        run_of([trial(f"t{t}", f"a{a}", CHANCE.random() < 0.3 + a / agents / 2, r, 0.1) for t, a, r in slots], name)
        yield f"{tasks:,} x {agents}", f"compare, more {name}", f"compare {name}"


def arc(scale):
    files, size = sources(30 * scale), f"{30 * scale:,} files"
    shutil.copytree(assets.ADAPTERS / "arc", "entry")
    write_files(Path("entry/library"), files)
    yield size, "arc pack", "arc pack entry --out entry.zip"
    shutil.copytree(assets.DATASETS / "web/counter/solution", "app")
    write_files(Path("app/backend/library"), files)
    yield size, "arc grade", f"arc grade app {assets.DATASETS / 'web/counter'} --fail-under 1 --out graded"


GROUPS = {
    group.__name__: group for group in (many_tasks, one_repository, one_base, one_file, imports, comparisons, arc)
}


def rows(name):
    taken = defaultdict(list)
    for scale in (SCALES[0], *SCALES):  # The first round prepares the environments.
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for size, label, command in GROUPS[name](scale):
                before = sum(os.times()[2:4])
                cost = cost_of([TRIALBOX, *command.split()], env=os.environ | {"TRIALBOX_BACKEND": "bwrap"})
                taken[label].append((size, cost, sum(os.times()[2:4]) - before))
    for label, (_, *results) in taken.items():
        sizes, costs, (small, usual, large) = zip(*results, strict=True)
        growth = (large - small) / (usual - small) if usual - small >= LEAST_ADDED else None
        yield label, sizes[-1], *(cost.seconds for cost in costs), small, usual, large, growth


if __name__ == "__main__":
    heads = ["", "largest", "small, s", "usual, s", "largest, s", "CPU: small", "usual", "largest", "growth"]
    print(tabulate([row for name in sys.argv[1:] or GROUPS for row in rows(name)], heads, floatfmt=".2f"))
