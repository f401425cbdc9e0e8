"""Checks tasks, with no agent."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from trialbox.core.errors import FaultError, InputError
from trialbox.core.once import Once
from trialbox.core.sandbox import Say
from trialbox.core.task import Task
from trialbox.engine.bench import Bench, Terms
from trialbox.engine.checking import IDLE_PASSES, Checker
from trialbox.engine.preparing import prepare
from trialbox.engine.scoring import passes
from trialbox.engine.selection import private_paths
from trialbox.engine.site import jobs_that_fit, network_of, open_bench
from trialbox.engine.threads import run_each
from trialbox.settings import Settings
from trialbox.store.checks import FOLDER
from trialbox.store.folder import folder_name
from trialbox.tasks.discover import find_tasks, matching_tasks


@dataclass(frozen=True)
class Finding:
    task: str
    status: Literal["valid", "unverified", "invalid", "unchecked"]
    reason: str
    notes: Sequence[str] = ()
    is_mended: bool = False


Mend = Callable[[Bench, Task, Terms], Task | None]
"""Given a task that is invalid, it may offer another to be checked in its place."""


def logs_folder(settings: Settings) -> Path:
    return settings.cache_dir / FOLDER / "validated"


def validate(
    sources: Sequence[str],
    settings: Settings,
    rounds: int,
    say: Say,
    found: Callable[[Finding], None],
    mend: Mend | None = None,
) -> None:
    """Nothing is taken from the cache, and what passes is put there."""
    every, tasks = find_tasks(sources, settings), []
    for task in matching_tasks(every, settings.task):
        try:
            tasks.append(task.load())
        except InputError as error:
            found(Finding(task.id, "invalid", str(error)))
    if not tasks:
        return
    private = private_paths(settings, [task.folder for task in every])
    with open_bench(tasks, settings, private, lambda task: logs_folder(settings) / folder_name(task)) as bench:
        ready = []
        for one in tasks:
            try:
                root = prepare(bench.backend, bench.isolation.machine, [one], (), say)[one.ref.id, None]
                ready.append((one, Terms(root=root, limits=one.limits, network=network_of(settings))))
            except InputError as error:
                found(Finding(one.ref.id, "unchecked", str(error)))
        jobs = settings.jobs or jobs_that_fit(bench.isolation, (task.limits for task in tasks))
        run_each(lambda pair: _examine(bench, *pair, rounds, mend), ready, jobs, found, bench.stop)


def _examine(bench: Bench, task: Task, terms: Terms, rounds: int, mend: Mend | None = None) -> Finding:
    checker = Checker(bench, terms, task)
    shutil.rmtree(bench.logs_of(task.ref.id), ignore_errors=True)
    finding, used = _finding(task.ref.id, checker, rounds), checker.grading.judge_usage
    if mend and finding.status == "invalid" and finding.reason != IDLE_PASSES:
        with suppress(FaultError):
            if mended := mend(bench, task, terms):
                return replace(_examine(replace(bench, known=Once(), broken={}), mended, terms, rounds), is_mended=True)
    return replace(finding, notes=[*finding.notes, *[f"its judge used {used.in_words}"] * bool(used.calls)])


def _finding(name: str, checker: Checker, rounds: int) -> Finding:
    try:
        checker.forget()
        checker.validate(rounds)
        untouched = checker.untouched()
    except FaultError as fault:
        is_its_own = fault.owner == "task"
        return Finding(
            name, "invalid" if is_its_own else "unchecked", f"{fault.owner} fault: " * (not is_its_own) + str(fault)
        )
    if passes(untouched):
        return Finding(name, "invalid", IDLE_PASSES)
    if not (reference := checker.reference()):
        return Finding(
            name,
            "unverified",
            "no reference shows that it can be passed",
            [f"doing nothing fails: {grade.reason}" for grade in untouched if not grade.passed],
        )
    tests = sum(len(grade.tests or ()) for grade in reference)
    reason = f"the reference passes {rounds} times" + f" (tests: {tests})" * bool(tests) + ", and doing nothing fails"
    return Finding(name, "valid", reason, checker.remarks())
