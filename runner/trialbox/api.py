"""trialbox from Python. Settings are named as in a configuration file, and bad input raises InputError."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trialbox.core.errors import InputError, suggest
from trialbox.core.results import RunMeta, TrialResult
from trialbox.core.task import Task
from trialbox.engine import run as engine
from trialbox.engine.progress import Progress
from trialbox.engine.selection import select
from trialbox.report import comparison
from trialbox.report.comparison import Comparison
from trialbox.report.publish import publish
from trialbox.settings import Settings, load_settings
from trialbox.store.folder import RunFolder
from trialbox.tasks.discover import find_tasks, select_tasks

__all__ = [
    "Comparison",
    "InputError",
    "Run",
    "Task",
    "TrialResult",
    "compare",
    "load_tasks",
    "read_run",
    "resume",
    "run",
]

Place = str | os.PathLike[str]
OnResult = Callable[[TrialResult], object]


@dataclass(frozen=True)
class Run:
    path: Path
    meta: RunMeta
    results: Sequence[TrialResult]
    stopped_because: str = ""
    """Why it ended early just now, if it did."""

    def __fspath__(self) -> str:
        return str(self.path)


def load_tasks(*sources: Place, config: Place | None = None, **settings: Any) -> dict[str, Task]:
    """By id. None of their code is run."""
    chosen = _settings(settings, config)
    return {task.ref.id: task for task in select_tasks(find_tasks(_names(sources), chosen), chosen.task)}


def run(*sources: Place, config: Place | None = None, on_result: OnResult | None = None, **settings: Any) -> Run:
    """Like `trialbox run`, and it prints nothing."""
    chosen = _settings(settings, config)
    return _ended(engine.run(select(_names(sources), chosen), chosen, _Results(on_result)))


def resume(path: Place, *, config: Place | None = None, on_result: OnResult | None = None, **settings: Any) -> Run:
    return _ended(engine.resume(Path(path), _settings(settings, config), _Results(on_result)))


def read_run(path: Place) -> Run:
    """The trials that have ended, also while it goes on. Nothing is written."""
    folder = RunFolder(Path(path))
    return Run(folder.path, folder.meta(), sorted(folder.results(), key=lambda result: result.order))


def compare(first: Place, *others: Place) -> Comparison:
    """What `trialbox compare --json` prints."""
    return comparison.compare([Path(path) for path in (first, *others)])


def _names(sources: Sequence[Place]) -> list[str]:
    if not sources:
        raise InputError("no tasks. Name a folder or a suite, such as 'smoke'.")
    return [os.fspath(source) for source in sources]


def _settings(values: dict[str, Any], config: Place | None) -> Settings:
    if unknown := sorted(values.keys() - Settings.model_fields.keys()):
        raise InputError(f"unknown setting {unknown[0]!r}. {suggest(unknown[0], Settings.model_fields)}")
    for name in ("agent", "model", "task"):
        if given := values.get(name):  # One name is taken whole, since only a variable is split at commas.
            values[name] = tuple(map(str, [given] if isinstance(given, str | os.PathLike) else given))
    return load_settings(values, Path(config) if config else None)


def _ended(ending: engine.Ending) -> Run:
    view = publish(ending.folder)
    if ending.interrupted:
        raise KeyboardInterrupt
    return Run(
        ending.folder.path, view.meta, sorted(view.results, key=lambda result: result.order), ending.stopped_because
    )


class _Results(Progress):
    def __init__(self, on_result: OnResult | None) -> None:
        self._on_result = on_result

    def finished(self, result: TrialResult) -> None:
        if self._on_result:
            self._on_result(result)
