"""What the user names to a list of tasks."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from unicodedata import normalize

from trialbox import assets, loaded, registry
from trialbox.core import pack
from trialbox.core.documents import require_text_name
from trialbox.core.errors import InputError, check_each, coded, suggest
from trialbox.core.ordering import natural
from trialbox.core.repository import Repository
from trialbox.core.task import Task, TaskFormat
from trialbox.core.text_files import read_head
from trialbox.settings import Settings
from trialbox.tasks import one_file
from trialbox.tasks.checkout import Checkout
from trialbox.tasks.one_file_keys import YAML, is_meant_as_task
from trialbox.tasks.project.folders import SUFFIX, packs_in
from trialbox.tasks.shared import SHARED, forget_bases
from trialbox.tasks.slips import TASK_FILES, refuse_other_syntax, slip_in

_PACKED = "packed"
_OF_FOLDERS = (*TASK_FILES, "requirements.yaml")


@dataclass(frozen=True)
class Found:
    id: str
    format: str
    folder: Path
    """Or the file of a one-file task. Of a project it is the pack."""
    checkout: Checkout | None = None

    @coded("bad_task")
    def load(self) -> Task:
        if self.checkout:
            return one_file.load(self.folder, self.checkout)
        if self.format == _PACKED:
            from trialbox.tasks import packed

            return packed.load(self.folder)
        return task_format(self.format).load(self.folder, require_text_name(self.folder, self.id))


def task_format(name: str) -> TaskFormat:
    loader: TaskFormat = registry.load("task_formats", name)()
    return loader


@coded("no_tasks")
def find_tasks(
    sources: Sequence[str], settings: Settings | None = None, pinned: Repository | None = None
) -> list[Found]:
    """One-file tasks take their repository from the settings, unless a run has pinned it."""
    forget_bases()
    found: dict[str, Found] = {}
    seen = set()
    for task in (task for tasks in check_each(_below, sources) for task in tasks):
        if task.folder.resolve() in seen:
            continue
        seen.add(task.folder.resolve())
        if (other := found.setdefault(task.id, task)) is not task:
            has_own_id = one_file.FORMAT in (task.format, other.format)
            fix = "Give one another task_id" if has_own_id else "Name a folder above both instead"
            raise InputError(f"{other.folder} and {task.folder} would both be task {task.id!r}. {fix}.")
    checkout = Checkout(settings, pinned, [task.folder for task in found.values()])
    tasks = (replace(task, checkout=checkout) if task.format == one_file.FORMAT else task for task in found.values())
    return sorted(tasks, key=lambda task: natural(task.id))


def select_tasks(found: Sequence[Found], globs: Sequence[str]) -> list[Task]:
    return check_each(Found.load, matching_tasks(found, globs))


@coded("no_tasks")
def matching_tasks(found: Sequence[Found], globs: Sequence[str]) -> list[Found]:
    names = {task.id: normalize("NFC", task.id) for task in found}  # macOS names folders with their accents apart.

    def matching(glob: str) -> set[str]:
        typed = normalize("NFC", glob)
        if ids := {given for given, name in names.items() if name == typed or fnmatchcase(name, typed)}:
            return ids
        raise InputError(f"--task {glob!r} matches no task. {suggest(glob, (task.id for task in found))}")

    wanted = set().union(*check_each(matching, [glob for glob in globs if glob[:1] != "!"] or ["*"]))
    wanted = wanted.difference(*check_each(matching, [glob[1:] for glob in globs if glob[:1] == "!"]))
    if found and not wanted:
        raise InputError("--task leaves out every task.")
    return [task for task in found if task.id in wanted]


def named_suites() -> dict[str, Path]:
    """A loaded suite wins over a shipped one, since only it can run with no network."""
    return {name: assets.DATASETS / name for name in assets.names(assets.DATASETS)} | loaded.named(loaded.SUITES)


def source_folder(source: str) -> Path:
    """A folder of the user's wins over a suite of that name."""
    own = Path(os.path.abspath(source))
    return own if os.path.isdir(source) else named_suites().get(source, own)


def _below(source: str) -> list[Found]:
    root, suites = source_folder(source), named_suites()
    if root.parent.name == loaded.SUITES and loaded.holder_of(root):
        from trialbox.tasks import packed

        return [Found(name, _PACKED, packed.file_of(root, name)) for name in packed.ids_in(root)]
    if root.is_file() and YAML.search(root.name) and (root.name not in _OF_FOLDERS or _is_one_file(root)):
        return [_one_file(root)]
    if root.is_file():
        raise InputError(f"{source} is a file. Name a task's folder, or make tasks from a file with `trialbox import`.")
    if not source or not root.is_dir():
        raise InputError(f"{source!r} is neither a folder nor a shipped or loaded suite. {suggest(source, suites)}")
    formats = {name: task_format(name) for name in registry.names("task_formats")}
    packs = cache(packs_in)

    def walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Found]:
        if own := packs(folder.parent).get(folder):
            place = own.relative_to(root).as_posix() if above else own.name
            yield Found(place.removesuffix(SUFFIX), pack.FORMAT, own)
            return
        name = next((name for name, loader in formats.items() if loader.claims(folder)), None)
        place = folder.relative_to(root).as_posix() if above else root.name
        if name and not any(_is_one_file(folder / file) for file in TASK_FILES):
            yield Found(place, name, folder)
        elif (real := folder.resolve()) not in above:
            inside = list(children(folder, (*above, real)))
            # Loading it says what is wrong.
            yield from inside or ([Found(place, "native", folder)] if slip_in(folder) else [])

    def children(folder: Path, above: tuple[Path, ...]) -> Iterator[Found]:
        for child in sorted(folder.iterdir()):
            if child.name.startswith((".", "__MACOSX")) or child.name in (SHARED, "node_modules"):
                continue
            if child.is_dir():
                yield from walk(child, above)
            elif _is_one_file(child):
                yield _one_file(child)
            elif not child.exists():
                logging.getLogger(__name__).warning("%s is a link to nothing, so no task was read from it.", child)
            else:
                refuse_other_syntax(child)

    try:
        tasks = list(walk(root, ()))
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from None
    if not tasks:
        raise InputError(
            f"{source}: no task here or below. A task is a folder with task.toml and prompt.md, "
            "with task.toml and instruction.md (Harbor), or with requirements.yaml and tests/ (ARC); a folder NAME "
            "beside NAME-validate (a project); or else a YAML file with task_id and requirements."
        )
    return tasks


def _is_one_file(path: Path) -> bool:
    return bool(YAML.search(path.name)) and path.is_file() and is_meant_as_task(read_head(path))


def _one_file(path: Path) -> Found:
    return Found(one_file.id_of(path), one_file.FORMAT, path)
