"""The second half of a trial: its graders, each measured against the reference solution."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from trialbox import registry
from trialbox.core.errors import FaultError, is_disk_full
from trialbox.core.grading import Evidence, Grade, Grader
from trialbox.core.limits import MB
from trialbox.core.sandbox import SandboxSpec
from trialbox.core.task import Task
from trialbox.core.tree import Tree, overlay
from trialbox.engine.network import open_sandbox
from trialbox.engine.worker import TrialSpec, Worker
from trialbox.store.logs import CappedLog


class Judge:
    def __init__(self, spec: TrialSpec, worker: Worker, task: Task) -> None:
        self._worker, self._task, self._log_size = worker, task, int(spec.limits.log_mb * MB)
        # Twice the room, so that an agent which filled the workspace still leaves space for the hidden files.
        limits = spec.limits.model_copy(update={"workspace_mb": 2 * spec.limits.workspace_mb})
        self._sandbox, self._hosts = SandboxSpec(spec.grading_root, limits), spec.network.grader
        self._solved = overlay(task.workspace, task.solution) if task.solution else None

    def reference(self) -> tuple[Sequence[Grade], Path | None]:
        """Its grades, and the folder of their logs if this call made them. It is graded once in a run.

        If it does not pass, the task is at fault, and no agent is scored on it.
        """
        if (solved := self._solved) is None:
            return (), None
        folder, made = self._worker.folder, []

        def grade() -> tuple[Grade, ...]:
            made.append(folder.path / folder.reference(self._task.ref.id))
            return self._run(solved, made[0], (), is_reference=True)

        grades = self._worker.references.get(self._task.ref.id, grade)
        if failed := next((grade for grade in grades if not grade.passed), None):
            notes = "; ".join((failed.reason, *failed.flags[:3]))
            raise FaultError(
                "task", f"the reference solution fails: {notes}. See {folder.reference(self._task.ref.id)}"
            )
        return grades, next(iter(made), None)

    def grade(self, submission: Tree, folder: Path) -> Sequence[Grade]:
        """If the reference had to be graded just now, and the submission is the same, that grading serves for both."""
        reference, logs = self.reference()
        if logs and submission == self._solved:
            shutil.copytree(logs, folder, dirs_exist_ok=True)
            return reference
        return self._run(submission, folder, reference)

    def _run(
        self, tree: Tree, folder: Path, reference: Sequence[Grade], is_reference: bool = False
    ) -> tuple[Grade, ...]:
        grades, network_log = [], folder / "grader-network.jsonl"
        for index, table in enumerate(self._task.graders):
            grader: Grader = registry.load("graders", table["kind"]).model_validate(table)
            with CappedLog(folder / f"grader-{index + 1}.log", self._log_size) as log:
                evidence = Evidence(
                    task=self._task,
                    submission=tree,
                    sandbox=partial(open_sandbox, self._worker.backend, self._sandbox, self._hosts, network_log),
                    log=log.write,
                    reference=reference[index] if reference else None,
                    is_reference=is_reference,
                )
                try:
                    grades.append(grader.grade(evidence))
                except Exception as error:
                    if isinstance(error, FaultError) or is_disk_full(error):
                        raise
                    raise FaultError("grader", f"{table['kind']}: {error!r}") from error
        return tuple(grades)
