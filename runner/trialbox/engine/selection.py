"""What the user asked for, read and checked without starting anything."""

import secrets
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from trialbox import assets, loaded
from trialbox.core.agent import Agent
from trialbox.core.errors import InputError, Problems, check_each
from trialbox.core.limits import Limits
from trialbox.core.mcp import Server
from trialbox.core.repository import Repository
from trialbox.core.results import Slot
from trialbox.core.task import Task
from trialbox.engine.entrants import Entrant, choose_entrants
from trialbox.engine.equipping import equipped, require_able, require_supervisable, required, run_servers
from trialbox.engine.plan import shuffled_plan
from trialbox.settings import DOTENV, Settings
from trialbox.store.folder import RESULTS
from trialbox.tasks.discover import Found, find_tasks, select_tasks
from trialbox.tasks.shared import SHARED

LIMIT_SETTINGS = {"time_limit": "seconds", "max_steps": "steps", "max_tokens": "tokens", "max_cost": "cost_usd"}


@dataclass(frozen=True)
class Selection:
    sources: Sequence[str]
    tasks: dict[str, Task]
    limits: dict[str, Limits]
    entrants: list[Entrant]
    seed: int
    plan: list[Slot]
    private: list[Path]
    """What no sandbox may see."""
    servers: dict[str, Server]
    """The run's own, which are in every task by now."""
    repository: Repository | None = None
    """That of its one-file tasks."""

    @property
    def agents(self) -> dict[str, Agent]:
        return {entrant.agent.name: entrant.agent for entrant in self.entrants}


def private_paths(settings: Settings, task_folders: Sequence[Path]) -> list[Path]:
    shared = filter(Path.is_dir, (above / SHARED for above in {one for task in task_folders for one in task.parents}))
    paths = (
        *task_folders,
        *shared,
        assets.DATASETS,
        loaded.home(),
        RESULTS,
        settings.out or RESULTS,
        settings.cache_dir,
        DOTENV,
    )
    return [path.resolve() for path in (*paths, settings.repo) if path]


def select(
    sources: Sequence[str], settings: Settings, only: Container[str] | None = None, pinned: Repository | None = None
) -> Selection:
    """With `only`, the tasks of those ids, whatever the settings' globs are."""
    found = find_tasks(sources, settings, pinned)
    problems = Problems()
    with problems:
        chosen = (
            select_tasks(found, settings.task)
            if only is None
            else check_each(Found.load, (t for t in found if t.id in only))
        )
    private = private_paths(settings, [task.folder for task in found])
    with problems:
        servers = run_servers(settings, private)
    with problems:
        entrants = choose_entrants(settings, set(private))
    problems.raise_any()
    tasks = {task.ref.id: equipped(required(task, settings.requirements), servers) for task in chosen}
    overrides = {limit: value for name, limit in LIMIT_SETTINGS.items() if (value := getattr(settings, name))}
    limits = {name: task.limits.model_copy(update=overrides) for name, task in tasks.items()}
    check_each(lambda entrant: require_able(entrant.agent, tasks.values(), bool(settings.driver_model)), entrants)
    if settings.driver_model:
        require_supervisable(tasks.values(), settings)
    seed = secrets.randbelow(1 << 31) if settings.seed is None else settings.seed
    plan = shuffled_plan(tasks, (entrant.key for entrant in entrants), settings.repeats, seed)
    repository = next((task.checkout.repository for task in found if task.checkout and task.id in tasks), None)
    if settings.allow_new_dependencies:
        _require_registries(settings, repository)
    return Selection(sources, tasks, limits, entrants, seed, plan, private, servers, repository)


def _require_registries(settings: Settings, repository: Repository | None) -> None:
    if not repository:
        raise InputError("--allow-new-dependencies is for one-file tasks, and there is none. Leave it out.")
    if not (settings.allow_host and settings.grader_allow_host):
        raise InputError(
            "with --allow-new-dependencies, agents and graders install packages, and sandboxes have no network. "
            "Name the registry's hosts with both --allow-host and --grader-allow-host."
        )
