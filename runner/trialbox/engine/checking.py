"""Checks a task by grading its reference and its untouched workspace, and remembers what they get."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import trialbox.graders
from trialbox import registry
from trialbox.core.errors import FaultError
from trialbox.core.frozen import digest_of
from trialbox.core.grading import Conduct, Grade
from trialbox.core.results import TRIVIAL, grading_digest
from trialbox.core.sandbox import SandboxSpec
from trialbox.core.task import Task
from trialbox.core.tree import Entry, Tree, read_entry, read_tree, tree_digest
from trialbox.engine.baking import baked_file
from trialbox.engine.bench import Bench, Terms
from trialbox.engine.exposure import require_unseen
from trialbox.engine.grading import Grading, Submission
from trialbox.engine.scoring import passes, with_earlier_passes
from trialbox.engine.seating import seated, shown
from trialbox.engine.solving import solve, with_solution
from trialbox.graders.tally import LEFT_OUT
from trialbox.store.checks import CheckCache, Findings

ROUNDS = 3
IDLE_PASSES = "it passes with nothing done"


@cache
def _code_digest() -> str:
    """Of all that takes part in a check, so that none outlasts a fix."""
    package = Path(trialbox.graders.__file__).parents[1]
    trees = [tree_digest(read_tree(package / name)) for name in ("graders", "engine", "agents", "sandbox", "core")]
    return digest_of(trees, registry.versions("graders"))


@dataclass
class Knowledge:
    """Of one task, shared by its trials."""

    posed: Task
    cache: CheckCache
    baked: Entry | None
    findings: Findings
    solved: Tree | None
    confirmed: set[int] = field(default_factory=set)
    """The graders that have run on the reference in this run."""
    lock: threading.RLock = field(default_factory=threading.RLock)
    task: Task = field(init=False)
    """With what its reference was found to write."""

    def __post_init__(self) -> None:
        self.note_solved(self.solved)

    def note_solved(self, solved: Tree | None) -> None:
        self.solved, self.task = solved, self.posed if solved is None else with_solution(self.posed, solved)


class Checker:
    """A task's fault is raised as a FaultError, and no agent is scored on that task."""

    def __init__(self, bench: Bench, terms: Terms, task: Task) -> None:
        self._bench, self._terms = bench, terms
        self._runs = bool(task.reference and task.reference.runs)
        self._known = bench.known.get(task.ref.id, lambda: self._recall(seated(task, terms.root)))
        self._task = self._known.posed
        self.grading = Grading(bench, terms, self._known.baked)

    def _recall(self, task: Task) -> Knowledge:
        bench, terms = self._bench, self._terms
        judges = bench.judges.routes_of(task) if bench.judges else ()
        servers = [server.digest for server in task.servers.values()]
        conditions = terms.root.digest, terms.limits, terms.network, bench.isolation, judges, servers, _code_digest()
        layer = baked_file(bench.cache_dir, task, terms.root)
        baked = read_entry(str(layer)) if not terms.network.grader and layer.exists() else None
        store = CheckCache(bench.cache_dir, digest_of(task.ref.digest, conditions, baked and baked.identity))
        return Knowledge(task, store, baked, *store.load(task.workspace if self._runs else None))

    @property
    def posed(self) -> Task:
        """With nothing that its reference was found to write."""
        return self._task

    @property
    def task(self) -> Task:
        return self._known.task

    def _logs(self, name: str) -> Path:
        return self._bench.logs_of(self._task.ref.id) / name

    @contextmanager
    def _alone(self) -> Iterator[Findings]:
        known, broken, name = self._known, self._bench.broken, self._task.ref.id
        with known.lock:
            if name in broken:
                raise FaultError("task", broken[name])
            try:
                yield known.findings
            except FaultError as fault:
                if fault.owner == "task":
                    broken[name] = str(fault)
                    known.cache.forget()
                raise

    def _learn(self, **found: Any) -> None:
        known = self._known
        known.findings = known.findings.model_copy(update=found)
        trees = (self._task.workspace, known.solved) if "reference" in found and known.solved is not None else None
        known.cache.save(known.findings, trees)

    def forget(self) -> None:
        with self._alone():
            self._known.findings = Findings()
            self._known.note_solved(None)

    def _grade_reference(self, round_: int, own: Submission | None = None) -> tuple[Grade, ...]:
        first, logs = self._known.findings.reference, self._logs(f"reference-{round_}")
        submission = own or solve(self._task, self._bench, self._terms, logs)
        if not first and self._runs:
            self._known.note_solved(submission.tree)
        grades = self.grading.run(self.task, submission, logs, first, is_reference=True)
        if failed := unmet(grades):
            how, notes = "passes only sometimes" if first else "fails", "; ".join((failed.reason, *failed.flags[:3]))
            raise FaultError("task", f"the reference solution {how}: {notes}. See {'/'.join(logs.parts[-3:])}")
        return grades

    def reference(self, own: Submission | None = None) -> tuple[Grade, ...] | None:
        """The oracle gives its own submission, which then need not be made again."""
        with self._alone() as findings:
            if self._task.has_reference and not findings.reference:
                self._learn(reference=self._grade_reference(1, own))
                self._known.confirmed.update(range(len(self._task.graders)))
            return self._known.findings.reference

    def untouched(self) -> tuple[Grade, ...]:
        with self._alone() as findings:
            reference = self.reference()
            if findings.untouched:
                return findings.untouched
            # It says something, as an idle agent would. Else no judge would be asked whether that is enough.
            task, idle = self.task, Submission(self._task.workspace, lambda: Conduct("I made no changes."))
            grades = list(self.grading.run(task, idle, self._logs("untouched"), reference))
            if any(
                entry.kind == "file" and task.workspace.get(path, entry) != entry for path, entry in task.hidden.items()
            ):
                for index in (index for index, grade in enumerate(grades) if _may_hide_passes(grade, bool(reference))):
                    with suppress(FaultError):  # The task need not work without its hidden files.
                        [bare] = self.grading.run(
                            replace(task, hidden={}), idle, self._logs("bare"), reference, only=[index]
                        )
                        grades[index] = with_earlier_passes(grades[index], bare)
            self._learn(untouched=tuple(grades))
            return tuple(grades)

    def validate(self, rounds: int = ROUNDS) -> None:
        """A task with no reference passes this even if doing nothing does, and is reported as unverified."""
        with self._alone() as findings:
            if findings.is_valid:
                return
            reference = self.reference()
            require_unseen(self.task, self._bench.backend, SandboxSpec(self._terms.root, self._terms.limits))
            if passes(self.untouched()) and reference:
                raise FaultError("task", IDLE_PASSES)
            for round_ in range(2, rounds + 1) if reference else ():
                self._grade_reference(round_)
            self._learn(is_valid=rounds >= ROUNDS)

    @property
    def digest(self) -> str:
        return grading_digest(
            self._task.ref.digest, self._bench.judges.routes_of(self._task) if self._bench.judges else ()
        )

    def remarks(self) -> list[str]:
        """What is to be said of the task beside each of its trials."""
        findings = self._known.findings
        notes = [flag for grade in findings.reference or () for flag in grade.flags if flag.startswith(LEFT_OUT)]
        missed = (grade for grade in findings.reference or () if not grade.passed)
        notes += [f"the reference misses an optional grader: {grade.reason[:200]}" for grade in missed]
        return notes + shown(self._task) + [TRIVIAL] * bool(findings.untouched and passes(findings.untouched))


def unmet(grades: Sequence[Grade]) -> Grade | None:
    """The reference may miss an optional grader, unless it is what says which tests are expected."""
    return next((grade for grade in grades if not grade.passed and (grade.required or grade.tests is not None)), None)


def _may_hide_passes(grade: Grade, has_reference: bool) -> bool:
    return (
        grade.kind == "tests" and not grade.passed and (not has_reference or "missing" in (grade.tests or {}).values())
    )
