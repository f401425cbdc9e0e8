"""The second half of a trial: its graders, each measured against the reference solution."""

from collections.abc import Sequence
from pathlib import Path

from trialbox import registry
from trialbox.core.errors import FaultError
from trialbox.core.grading import Evidence, Grade, Grader
from trialbox.core.limits import MB
from trialbox.core.sandbox import SandboxSpec
from trialbox.core.task import Task
from trialbox.core.tree import Tree, overlay
from trialbox.engine.worker import TrialSpec, Worker
from trialbox.store.logs import CappedLog


class Judge:
    def __init__(self, spec: TrialSpec, worker: Worker, task: Task) -> None:
        self._worker, self._task, self._log_size = worker, task, int(spec.limits.log_mb * MB)
        # Twice the room, so that an agent which filled the workspace still leaves space for the hidden files.
        limits = spec.limits.model_copy(update={"workspace_mb": 2 * spec.limits.workspace_mb})
        self._sandbox = SandboxSpec(spec.grading_root, limits)
        self._solved = overlay(task.workspace, task.solution) if task.solution else None
        self._graded_here = False

    def reference(self, folder: Path | None = None) -> Sequence[Grade]:
        """Graded once a run. If it does not pass, the task is at fault, and no agent is scored on it."""
        if (solved := self._solved) is None:
            return ()

        def grade() -> tuple[Grade, ...]:
            self._graded_here = folder is not None
            logs = folder or self._worker.folder.path / self._worker.folder.reference(self._task.ref.id)
            return self._run(solved, logs, (), is_reference=True)

        grades = self._worker.references.get(self._task.ref.id, grade)
        if failed := next((grade for grade in grades if not grade.passed), None):
            raise FaultError("task", "; ".join((f"the reference solution fails: {failed.reason}", *failed.flags[:3])))
        return grades

    def grade(self, submission: Tree, folder: Path) -> Sequence[Grade]:
        """A submission that is the reference, in a task not yet graded, serves as both."""
        reference = self.reference(folder if submission == self._solved else None)
        return reference if self._graded_here else self._run(submission, folder, reference)

    def _run(
        self, tree: Tree, folder: Path, reference: Sequence[Grade], is_reference: bool = False
    ) -> tuple[Grade, ...]:
        grades = []
        for index, table in enumerate(self._task.graders):
            grader: Grader = registry.load("graders", table["kind"]).model_validate(table)
            with CappedLog(folder / f"grader-{index + 1}.log", self._log_size) as log:
                evidence = Evidence(
                    task=self._task,
                    submission=tree,
                    sandbox=lambda: self._worker.backend.open(self._sandbox),
                    log=log.write,
                    reference=reference[index] if reference else None,
                    is_reference=is_reference,
                )
                try:
                    grades.append(grader.grade(evidence))
                except FaultError:
                    raise
                except Exception as error:
                    raise FaultError("grader", f"{table['kind']}: {error!r}") from error
        return tuple(grades)
