"""Writes what an importer yields as task folders: all of them, or none."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from trialbox import registry
from trialbox.core.errors import InputError, whole
from trialbox.core.tree import Entry, Tree, file_of, overlay, parents, write_tree
from trialbox.tasks.shared import SHARED, Store, is_plain_name
from trialbox.tasks.staging import STAGE, staged

MOST_PROBLEMS = 20
_ID = re.compile(r"\w([\w.+ -]{0,199}[\w+-])?")


@dataclass(frozen=True)
class NewTask:
    id: str
    files: Tree
    """Its folder, with task.toml. The folders on the way to a file need no entries."""
    place: str
    """Where it comes from, as in "set.jsonl, line 7"."""


def text_file(text: str) -> Entry:
    return file_of(whole(text).encode())


def task_file(table: Mapping[str, Any]) -> Entry:
    return text_file(tomli_w.dumps(table))


class Import:
    """One import under way. `show` is told how many records are done, of how many if that is known."""

    def __init__(self, folder: Path, show: Callable[[int, int | None], None]) -> None:
        self.folder = folder
        """Where the tasks are until all is done."""
        self.ids: dict[str, None] = {}
        self.notes: dict[str, None] = {}
        self.dropped: list[tuple[str, str]] = []
        self.problems: list[str] = []
        self._show, self._store = show, Store(folder)
        self._total: int | None = None
        self._skipped = 0
        self._places: dict[str, str] = {}
        self._folders: dict[str, str] = {}

    def expect(self, records: int) -> None:
        self._total = records
        self._advance()

    def share(self, workspace: Tree) -> str:
        """The name for a task's `base`. A file that several workspaces have is stored once."""
        return self._store.add(workspace)

    def note(self, text: str) -> None:
        """Told once, at the end."""
        self.notes[text] = None

    def drop(self, name: str, reason: str) -> None:
        """A sound record that makes no task. If `name` is the id of a task that was yielded, that is taken back."""
        if name in self.ids:
            del self.ids[name]
            shutil.rmtree(self.folder / name)
        self.dropped.append((name, reason))
        self._advance()

    def skip(self) -> None:
        """A record that the user did not ask for."""
        self._skipped += 1
        self._advance()

    @contextmanager
    def checking(self, place: str = "") -> Iterator[None]:
        """An InputError in here marks a bad record. The import goes on, to name the others too, and then fails."""
        try:
            yield
        except InputError as error:
            self.problems.append(str(error) if str(error).startswith(place) else f"{place}: {error}")
            self._advance()
        if len(self.problems) >= MOST_PROBLEMS:
            raise InputError("\n".join([*self.problems, f"Stopped after {MOST_PROBLEMS} bad records."]))

    def add(self, task: NewTask) -> None:
        self._claim(task)
        files = overlay(task.files)
        for path in files:
            if not is_plain_name(path.rpartition("/")[2]) or path.startswith("/"):
                raise InputError(f"{task.place}: a task cannot hold the path {path!r}.")
        write_tree(files, self.folder / task.id)
        self.ids[task.id] = None
        self._advance()

    def _claim(self, task: NewTask) -> None:
        """Ids become folders, also where case is ignored, and no task may lie inside another."""
        key = task.id.casefold()
        if not all(_ID.fullmatch(part) and part != SHARED for part in key.split("/")):
            raise InputError(
                f"{task.place}: the id {task.id!r} cannot name a folder. Use letters, digits, '_' and '-'."
            )
        others = (self._folders.get(key), *map(self._places.get, (key, *parents(key))))
        if other := next(filter(None, others), None):
            raise InputError(f"{task.place}: the id {task.id!r} clashes with that of {other}. Give each its own.")
        self._places[key] = task.place
        self._folders.update(dict.fromkeys(parents(key), task.place))

    def _advance(self) -> None:
        self._show(len(self.ids) + len(self.dropped) + len(self.problems) + self._skipped, self._total)


Importer = Callable[..., Iterable[NewTask]]
"""Called with the source's path, the `Import`, and its own options by keyword."""


def import_tasks(
    kind: str,
    source: Path,
    out: Path,
    options: Mapping[str, Any] = {},
    show: Callable[[int, int | None], None] = lambda done, total: None,
    review: Callable[[Import], None] = lambda job: None,
) -> Import:
    """`review` sees the finished tasks in `job.folder`, and may drop some, before they are moved to `out`."""
    importer: Importer = registry.load("importers", kind)
    if out.exists() and (not out.is_dir() or any(not item.name.startswith(STAGE) for item in out.iterdir())):
        raise InputError(f"{out} already exists. Choose a new folder for --out.")
    with staged(out.resolve()) as folder:
        job = Import(folder, show)
        for task in importer(source, job, **options):
            with job.checking():
                job.add(task)
        if job.problems:
            raise InputError("\n".join(job.problems))
        if job.ids:
            review(job)
        if not job.ids:
            reasons = (f"Dropped {name}: {reason}" for name, reason in job.dropped)
            raise InputError("\n".join([f"{source}: it yields no task.", *job.notes, *reasons]))
    return job
