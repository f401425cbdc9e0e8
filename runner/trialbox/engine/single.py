"""Grades one app against one task, with no agent and no reference."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from trialbox.core.documents import validate
from trialbox.core.environment import Environment
from trialbox.core.errors import InputError
from trialbox.core.results import Verdict
from trialbox.core.runs import META
from trialbox.core.sandbox import Say
from trialbox.core.task import Task
from trialbox.core.tree import Tree, read_tree
from trialbox.engine.bench import Terms
from trialbox.engine.grading import Grading, Submission
from trialbox.engine.preparing import prepare
from trialbox.engine.scoring import verdict_of
from trialbox.engine.selection import private_paths
from trialbox.engine.site import network_of, open_bench
from trialbox.engine.trial import outcome_of
from trialbox.graders.web.app import DEPLOY, PARTS
from trialbox.settings import Settings
from trialbox.store.durable import write_text
from trialbox.store.folder import new_run_path, require_unused
from trialbox.tasks.discover import Found, find_tasks, matching_tasks

GRADE = "grade.json"
_RESULTS = (META, "grader-1.log")


def grade_app(
    app: Path, source: str, packages: Sequence[str], keys: Mapping[str, str], settings: Settings, say: Say
) -> tuple[Verdict, Path]:
    """The verdict of the task's `web` graders, with `keys` laid over their own, and the folder with the evidence."""
    task = _web_task(matching_tasks(find_tasks([source]), settings.task), packages, keys)
    tree = _read_app(app, task.ref.folder)
    if settings.out:
        require_unused(settings.out)
    with open_bench([task], settings, private_paths(settings, [task.ref.folder, app]), Path) as bench:
        root = prepare(bench.backend, bench.isolation.machine, [task], (), say)[task.ref.id, None]
        grading = Grading(bench, Terms(root=root, limits=task.limits, network=network_of(settings)))
        out = settings.out or new_run_path()
        verdict, _ = outcome_of(
            lambda: verdict_of(grading.run(task, Submission(tree), out, None), None), bench.stopping, out
        )
    write_text(out / GRADE, verdict.model_dump_json(indent=2) + "\n")
    return verdict, out


def _web_task(found: Sequence[Found], packages: Sequence[str], keys: Mapping[str, str]) -> Task:
    if len(found) > 1:
        raise InputError(
            f"there are {len(found)} tasks. Choose one with --task: {', '.join(t.id for t in found[:30])}."
        )
    task = found[0].load()
    graders = tuple(
        {**table, **keys, "required": True, "weight": 1.0} for table in task.graders if table["kind"] == "web"
    )
    if not graders:
        raise InputError(f"task {task.ref.id} has no `web` grader. Name a folder with requirements.yaml and tests/.")
    table = dict(task.environment) | {"web_packages": (*task.environment.web_packages, *packages)}
    return replace(task, graders=graders, environment=validate(Environment, table, "--package"))


def _read_app(app: Path, task: Path) -> Tree:
    """Without the task, or earlier results, if they lie inside it: both show the tests. Nor what would be deleted."""
    if not app.is_dir():
        raise InputError(f"{app} is not a folder. Name the one that holds frontend/ and backend/, or deploy.sh.")
    if app.samefile(task):
        raise InputError(f"{app} is the task itself, with its tests. Keep the app in a folder of its own.")

    doomed = [] if (app / DEPLOY).is_file() else [app / part / "node_modules" for part in PARTS]

    def is_left_out(item: os.DirEntry[str]) -> bool:
        return item.is_dir(follow_symlinks=False) and (
            Path(item) in doomed or task.samefile(item) or any(Path(item, name).exists() for name in _RESULTS)
        )

    return read_tree(app, is_left_out)
