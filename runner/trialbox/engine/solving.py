"""What a task's reference leaves behind, outside any trial."""

import threading
from dataclasses import replace
from pathlib import Path

from trialbox.agents.oracle import play
from trialbox.agents.servers import install_servers
from trialbox.core.agent import Launch
from trialbox.core.background import in_background
from trialbox.core.errors import FaultError, OutOfMemoryError
from trialbox.core.grading import Conduct
from trialbox.core.limits import MB
from trialbox.core.sandbox import SandboxSpec
from trialbox.core.task import Task
from trialbox.core.tree import Tree, changed_paths, overlay
from trialbox.core.usage import Usage
from trialbox.engine.bench import Bench, Terms
from trialbox.engine.dialogue import Dialogue
from trialbox.engine.grading import Submission, conduct_in
from trialbox.engine.network import open_sandbox
from trialbox.graders.byproducts import ByProducts
from trialbox.store.logs import CappedLog
from trialbox.store.transcript import save_transcript


def solve(task: Task, bench: Bench, terms: Terms, logs: Path) -> Submission:
    tree, reference = task.solved, task.reference
    if not reference or not reference.runs:
        return Submission(tree, lambda: Conduct((reference and reference.answer) or ""))
    logs.mkdir(parents=True, exist_ok=True)
    dialogue, room = Dialogue([task.prompt]), SandboxSpec(terms.root, terms.limits)
    with (
        CappedLog(logs / "output.log", int(terms.limits.log_mb * MB)) as log,
        open_sandbox(bench.backend, room, terms.network.agent, logs / "network.jsonl") as sandbox,
    ):
        sandbox.put(sandbox.places.workspace, tree)
        launch = Launch(
            (), {}, dialogue.next_exchange, log.write, log.write, servers=install_servers(sandbox, task.servers)
        )
        try:
            in_background(lambda: play(reference, sandbox, launch)).result(
                min(max(task.limits.seconds, terms.limits.seconds), threading.TIMEOUT_MAX)
            )
            sandbox.kill()
            solved = sandbox.get(sandbox.places.workspace, task.workspace).tree
        except (TimeoutError, OutOfMemoryError):
            raise FaultError("task", "the reference does not end within the task's limits") from None
    save_transcript(logs, {"name": "reference", "version": ""}, [dialogue.thread(1)], Usage(), dialogue.answer)
    return Submission(solved, conduct_in(logs, Usage(), 0.0))


def with_solution(task: Task, solved: Tree) -> Task:
    """As if solution/ held all that the reference wrote, which is how graders tell the work from the harness."""
    if not task.reference or not task.reference.runs:
        return task
    left = ByProducts(task)
    written = (path for path in changed_paths(task.workspace, solved) if path in solved and not left.root(path))
    return replace(
        task,
        solution=overlay({path: solved[path] for path in written}) or None,
        removed=frozenset(task.workspace.keys() - solved.keys()),
    )
