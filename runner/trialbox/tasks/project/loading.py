"""Makes a task of a template and its pack. The task's folder is the pack, which no sandbox may see."""

import re
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from trialbox.core.documents import parse_json, read_document, read_text, validate
from trialbox.core.errors import InputError, check_each, nearest, suggest
from trialbox.core.pack import CHECKLIST, FORMAT, MANIFEST, BlackboxCheck, Check, Checks, Manifest, parse_checklist
from trialbox.core.pack_steps import Step
from trialbox.core.task import Task
from trialbox.core.tree import FOLDER, Tree, read_tree
from trialbox.tasks.assembling import TaskFile, assemble, refuse_links
from trialbox.tasks.project.folders import is_pack, template_of
from trialbox.tasks.project.prompt import prompt_of, read_requirements
from trialbox.tasks.slips import refuse_misspelt

Driven = TypeVar("Driven", bound=BlackboxCheck)
_SOLUTION = "solution"
_KINDS = {"blackbox": "blackbox", "performance": "blackbox_performance", "anti_cheat": "anti_cheat"}


class ProjectFormat:
    def claims(self, folder: Path) -> bool:
        return is_pack(folder)

    def load(self, folder: Path, task_id: str) -> Task:
        template, path = template_of(folder), folder / MANIFEST
        refuse_links(folder, [_SOLUTION])
        refuse_links(template.parent, [template.name])
        files = read_tree(folder, lambda item: Path(item) == folder / _SOLUTION)
        _require_file(folder, files, MANIFEST)
        _require_file(folder, files, CHECKLIST)
        refuse_misspelt(folder, (_SOLUTION,))
        manifest = validate(Manifest, read_document(path), path)
        _require_listed(folder, manifest)
        workspace = read_tree(template)
        _require_file(template, workspace, manifest.requirements)
        prompt = prompt_of(manifest, read_requirements(template / manifest.requirements))
        shared = {key: getattr(manifest, key) for key in TaskFile.model_fields if key in Manifest.model_fields}
        file = TaskFile(graders=_graders(folder, files, manifest), **shared)
        # A Dockerfile's own folder goes into the image, and nothing else of the pack may.
        built = PurePosixPath(manifest.environment.dockerfile or "").parts[:1]
        hidden = {name: entry for name, entry in files.items() if PurePosixPath(name).parts[:1] != built}
        private = [child for child in folder.iterdir() if (child.name,) != built]
        parts = (workspace, hidden, read_tree(folder / _SOLUTION))
        try:
            return assemble(path, file, prompt, parts, private, task_id, FORMAT)
        except InputError as error:  # A manifest has no numbered graders.
            raise InputError(re.sub(r": grader \d+: ", ": ", str(error))) from None


def _require_file(folder: Path, tree: Tree, name: str) -> None:
    if tree.get(name, FOLDER).kind != "file":
        hint = nearest(name, tree.keys() - {name}) or "Add it, as a file and not a link."
        raise InputError(f"{folder}: it has no file {name}. {hint}")


def _require_listed(folder: Path, manifest: Manifest) -> None:
    text = read_text(folder / CHECKLIST)
    try:
        listed = [item.id for item in parse_checklist(text)]
    except InputError as error:
        raise InputError(f"{folder / CHECKLIST}: {error}") from None

    def require(check: Check) -> None:
        for name in (name for name in check.covers if name not in listed):
            fix = f"Add it there, or mend the check's `requirements`. {suggest(name, listed)}"
            raise InputError(f"{folder / MANIFEST}: check {check.id}: {CHECKLIST} lacks the id {name}. {fix}")

    check_each(require, manifest.every)


def _graders(folder: Path, files: Tree, manifest: Manifest) -> tuple[dict[str, Any], ...]:
    keys = {key: getattr(manifest, key) for key in Checks.model_fields}
    for section in ("blackbox", "performance"):
        keys[section] = check_each(lambda check: _with_scenario(folder, files, check), keys[section])
    pack = Checks(**keys)
    tables = [{"kind": kind, "weight": len(keys[key]), "pack": pack} for key, kind in _KINDS.items() if keys[key]]
    return (*tables, {"kind": "checklist", "weight": 0, "required": False})


def _with_scenario(folder: Path, files: Tree, check: Driven) -> Driven:
    if check.scenario is None:
        return check
    _require_file(folder, files, check.scenario)
    path = folder / check.scenario
    lines = [(f"{path}: line {number}", line) for number, line in enumerate(read_text(path).split("\n"), 1)]
    steps = check_each(lambda item: _step(*item), (item for item in lines if item[1].strip()))
    return check.model_copy(update={"steps": (*check.steps, *steps), "scenario": None})


def _step(place: str, line: str) -> Step:
    step = validate(Step, table := parse_json(line, place, "Write a step a line."), place)
    for key in table.keys() - step.given.keys():
        raise InputError(f'{place}: {key} is null. Remove it, or write {{"$type": "null"}}.')
    return step
