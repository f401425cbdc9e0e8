"""What the user asked for, read and checked without starting anything."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from trialbox import assets
from trialbox.core.results import Slot
from trialbox.core.task import Task
from trialbox.engine.entrants import Entrant, choose_entrants
from trialbox.engine.plan import shuffled_plan
from trialbox.settings import DOTENV, Settings
from trialbox.store.folder import RESULTS
from trialbox.tasks.discover import find_tasks, select_tasks


@dataclass(frozen=True)
class Selection:
    tasks: dict[str, Task]
    entrants: list[Entrant]
    seed: int
    plan: list[Slot]
    private: list[Path]
    """What no sandbox may see."""


def private_paths(settings: Settings, task_folders: Sequence[Path]) -> list[Path]:
    paths = (*task_folders, assets.DATASETS, RESULTS, settings.out or RESULTS, settings.cache_dir, DOTENV)
    return [path.resolve() for path in paths]


def select(sources: Sequence[str], settings: Settings) -> Selection:
    found = find_tasks(sources)
    tasks = {task.ref.id: task for task in select_tasks(found, settings.task)}
    private = private_paths(settings, [task.folder for task in found])
    entrants = choose_entrants(settings, set(private))
    seed = secrets.randbelow(1 << 31) if settings.seed is None else settings.seed
    plan = shuffled_plan(tasks, (entrant.key for entrant in entrants), settings.repeats, seed)
    return Selection(tasks, entrants, seed, plan, private)
