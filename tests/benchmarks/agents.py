"""What a whole trial adds to a real agent's own time, on the scripted model, after the run's first trial.

A trial is timed from one line of progress to the next, with its two sandboxes, pytest and saving. Alone, the agent
does the same work in a sandbox that is already open, and the time that it waits for the model is taken off.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import chdir, closing
from itertools import pairwise
from pathlib import Path
from statistics import median

from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import files
from support.command import TRIALBOX, lines
from trialbox.agents.catalog import load_agent
from trialbox.agents.launch import Invocation
from trialbox.core.errors import InputError
from trialbox.core.limits import Limits
from trialbox.core.model import Route
from trialbox.core.sandbox import Command, SandboxSpec
from trialbox.core.tree import read_tree
from trialbox.gateway.scripted import ScriptedModel, commands_that_write
from trialbox.gateway.server import Gateway
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings

AGENTS, REPEATS = ("codex", "claudecode", "opencode"), 4


def in_trials(backend, agent):
    """The median seconds of a trial, and of the part in which its agent was not waiting for the model."""
    out = f"{backend}-{agent}"
    options = f"run calc --agent {agent} --model scripted/solve --backend {backend} --jobs 1 --repeats {REPEATS + 1}"
    argv, pipe = [*TRIALBOX, *options.split(), "--out", out], subprocess.PIPE
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=pipe, text=True) as runner:
        said = [(time.perf_counter(), line) for line in runner.stderr]
    ends = [moment for moment, line in said if line.startswith("[")]
    assert (runner.returncode, len(ends)) == (0, REPEATS + 1), said
    results = sorted(lines(out), key=lambda result: result["order"])[1:]
    assert all(result["passed"] for result in results)
    own = median(result["seconds"] - result["model_seconds"] for result in results)
    return median(later - earlier for earlier, later in pairwise(ends)), own


def alone(backend, machine, root, agent, gateway, route):
    access = gateway.lease(route, Limits(), print, lambda _: None)
    with backend.open(SandboxSpec(root, dial=access.dial)) as sandbox:
        invocation = Invocation(agent.manifest, machine, sandbox.places, route.name)
        sandbox.put(sandbox.places.workspace, read_tree(Path("calc/workspace")))
        sandbox.put(sandbox.places.home, invocation.home())
        start = time.perf_counter()
        process = sandbox.spawn(Command(invocation.argv, invocation.env({}, access.token)))
        process.write(Path("calc/prompt.md").read_bytes())
        process.close_stdin()
        code, seconds = process.wait(), time.perf_counter() - start
        sandbox.kill()
        assert (code, sandbox.get(sandbox.places.workspace, {}).tree["calc.py"].read()) == (0, files.RIGHT.encode())
    return seconds - access.settle().model_seconds


def rows(name, gateway, route):
    with choose_backend(Settings(backend=name)) as (backend, isolation):
        for agent in map(load_agent, AGENTS):
            root = backend.prepare(None, agent, lambda line: print(line, file=sys.stderr))
            gateway.warm_up(route, agent.manifest.speaks)
            trial, own = in_trials(name, agent.name)
            bare = median(alone(backend, isolation.machine, root, agent, gateway, route) for _ in range(REPEATS))
            yield name, agent.name, bare, trial, trial - bare, trial - own


def main():
    with tempfile.TemporaryDirectory() as folder, chdir(folder), closing(Gateway({})) as gateway:
        solution, table = read_tree(Path(files.task(), "solution")), []
        with closing(ScriptedModel()) as model:
            url = model.serve(lambda _: commands_that_write(solution))
            route = Route(label="solve", provider="openai", name="solve", base_url=url, speaks=("chat",))
            for name in sys.argv[1:] or ("docker", "bwrap"):
                try:
                    table += rows(name, gateway, route)
                except InputError as error:
                    print(f"not measured: {error}", file=sys.stderr)
    header = ["backend", "agent", "alone, s", "a trial, s", "added, s", "outside the agent in the same trials, s"]
    print(tabulate(table, header, floatfmt=".2f"))


if __name__ == "__main__":
    main()
