"""Reads back what a run was asked to do, and refuses to go on with anything else."""

import os
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from trialbox import assets, loaded
from trialbox.core.agent import AgentEntry
from trialbox.core.documents import require_text_name
from trialbox.core.errors import InputError, check_each, coded
from trialbox.core.model import SCRIPTED, ModelEntry, Route, Sampling
from trialbox.core.repository import Repository
from trialbox.core.results import RunMeta
from trialbox.core.task import Task
from trialbox.core.tree import tree_digest
from trialbox.engine.equipping import required
from trialbox.engine.selection import LIMIT_SETTINGS, Selection, select
from trialbox.settings import Judge, Settings, load_settings
from trialbox.tasks.discover import Found, find_tasks, matching_tasks

_LOADED = "bundle:"


def as_recorded(path: Path, run: Path) -> str:
    """Relative to the run, so that it holds no absolute path and can be moved along with its tasks."""
    if loaded.holder_of(path):
        return _LOADED + path.relative_to(loaded.home()).as_posix()
    try:
        recorded = "./" + Path(os.path.relpath(path.parent.resolve() / path.name, run.resolve())).as_posix()
    except ValueError:  # Another drive, on Windows.
        recorded = path.as_posix()
    return require_text_name(path, recorded)


def _found_from(run: Path, recorded: str) -> str:
    """A shipped suite or agent is recorded by its bare name."""
    if "/" not in recorded:
        return recorded
    if recorded.startswith(_LOADED):
        return _loaded(run, loaded.home() / recorded.removeprefix(_LOADED))
    if not os.path.exists(path := os.path.normpath(run.resolve() / recorded)):
        raise InputError(f"{run} needs {path}. Put that back, or move the run to where it was.")
    return path


def _loaded(run: Path, own: Path) -> str:
    """Back where its bundle was made, what went into that serves as well. So does a bundle that replaced it."""
    name = loaded.name_of(own)
    places = (own, Path(own.name), loaded.named(own.parent.name).get(name, own))
    if not (place := next(filter(Path.exists, places), None)):
        raise InputError(f"{run} needs {name!r} from the bundle {own.parents[1].name}. Load that.")
    return str(place.absolute())


def _entry(route: Route) -> ModelEntry:
    model = f"{SCRIPTED}/{route.script}" if route.script else f"{route.provider}/{route.name}"
    return ModelEntry(
        model=model, base_url=route.base_url, api_key_env=route.api_key_env, speaks=route.speaks, price=route.price
    )


def places_of(run: Path, meta: RunMeta) -> dict[str, Any]:
    """The settings that say where the run and its images are."""
    images = {name: Path(_found_from(run, file)) for name, file in meta.request.exported_images.items()}
    repository = _repository(run, meta)
    return {
        "out": run,
        "repo": repository and Path(repository.path),
        "rootfs": meta.request.rootfs and Path(_found_from(run, meta.request.rootfs)),
        "exported_images": images,
        "writable_system": meta.request.writable_system,
        "requirements": _requirements(run, meta),
    }


def driver_of(meta: RunMeta, models: Mapping[str, ModelEntry]) -> dict[str, Any]:
    """The settings that name the run's own driver, or none, whatever today's variables say."""
    own = {meta.driver.label: _entry(meta.driver)} if meta.driver else {}
    return {"driver_model": next(iter(own), None), "models": {**models, **own}}


def _requirements(run: Path, meta: RunMeta) -> Path | None:
    return Path(_found_from(run, meta.request.requirements)) if meta.request.requirements else None


def _sources(run: Path, meta: RunMeta) -> list[str]:
    return [_source(run, meta, name) if "/" in name else str(assets.DATASETS / name) for name in meta.request.tasks]


def _source(run: Path, meta: RunMeta, recorded: str) -> str:
    """A shipped suite stands in for a bundle's only if it has the very same tasks."""
    try:
        return _found_from(run, recorded)
    except InputError:
        if recorded.startswith(_LOADED) and (shipped := assets.DATASETS / recorded.rpartition("/")[2]).is_dir():
            tasks = [task.load().ref for task in find_tasks([str(shipped)]) if task.id in meta.tasks]
            if tasks and all(task.digest == meta.tasks[task.id].digest for task in tasks):
                return str(shipped)
        raise


def _repository(run: Path, meta: RunMeta) -> Repository | None:
    repository = meta.request.repository
    return repository and repository.model_copy(update={"path": _found_from(run, repository.path)})


def tasks_of(
    run: Path, meta: RunMeta, globs: Sequence[str], only: Container[str] | None = None
) -> tuple[dict[str, Task], list[Path]]:
    """The run's tasks as they are today, and the folders of all the tasks beside them."""
    found = {task.id: task for task in find_tasks(_sources(run, meta), pinned=_repository(run, meta))}
    own = [found.get(name, Found(name, "", run)) for name in meta.tasks]
    wanted = [task for task in matching_tasks(own, globs) if only is None or task.id in only]
    if gone := [task.id for task in wanted if task.id not in found]:
        raise InputError(f"{run} needs the task {gone[0]!r}, which is gone. Put it back, or leave it out with --task.")
    tasks = (required(task, _requirements(run, meta)) for task in check_each(Found.load, wanted))
    return {task.ref.id: task for task in tasks}, [task.folder for task in found.values()]


@coded("changed")
def reopen(run: Path, meta: RunMeta, settings: Settings) -> tuple[Selection, Settings]:
    """Of today's settings, only those that cannot change a score are kept."""
    request = meta.request
    tables = load_settings({}, Path(_found_from(run, request.config))) if request.config else settings

    def agent(name: str, source: str) -> AgentEntry:
        place = {"adapter": _found_from(run, source), **meta.agents[name].model_dump(include={"version", "call"})}
        return tables.agents.get(name, AgentEntry()).model_copy(update=place)

    folders = {name: _found_from(run, folder) for name, folder in request.server_folders.items()}
    servers = {name: entry for name, entry in tables.mcp_servers.items() if name in meta.mcp_servers}
    recorded = {
        "agent": tuple(f"{name}={model}" if model else name for name, model in meta.entrants),
        "agents": {name: agent(name, source) for name, source in request.agents.items()},
        "mcp_servers": {
            name: entry.model_copy(update={"folder": folders.get(name)}) for name, entry in servers.items()
        },
        "env_allow": request.env_allow,
        "judge": Judge(**request.judge),
        "allow_host": meta.network.agent,
        "grader_allow_host": meta.network.grader,
        "budget": settings.budget or request.budget,
        **dict(next((route.sampling for route in meta.models.values()), Sampling())),
        "model": (),
        **driver_of(meta, {label: _entry(route) for label, route in meta.models.items()}),
        **{f"{phase}_rounds": most for phase, most in meta.rounds or ()},
        "backend": meta.isolation.backend,
        "jobs": settings.jobs or meta.jobs,
        **places_of(run, meta),
        **meta.model_dump(include={"seed", "repeats", "until_decided"}),
        **request.model_dump(include=set(LIMIT_SETTINGS)),
    }
    settings = settings.model_copy(update=recorded | {"allow_new_dependencies": False})  # The repository has it.
    selection = select(_sources(run, meta), settings, meta.tasks, _repository(run, meta))
    if changes := list(_changes(meta, selection)):
        more = f" and {len(changes) - 5} more" if len(changes) > 5 else ""
        raise InputError(f"cannot resume {run}: {', '.join(changes[:5])}{more}. Undo that, or start a new run.")
    return selection, settings


def _changes(meta: RunMeta, selection: Selection) -> Iterator[str]:
    for name, record in meta.tasks.items():
        if name not in selection.tasks:
            yield f"task {name!r} is gone"
        elif selection.limits[name] != record.limits:
            yield f"the limits of task {name!r} have changed"
        elif selection.tasks[name].ref.digest != record.digest:
            yield f"task {name!r} has changed"
        elif tree_digest(selection.tasks[name].workspace) != record.workspace:
            yield f"the workspace of task {name!r} is not the one that its agents were given"
    for name, agent in selection.agents.items():
        if agent.digest != meta.agents[name].digest:
            yield f"agent {name!r} has changed"
    for name, digest in meta.mcp_servers.items():
        if name not in selection.servers or selection.servers[name].digest != digest:
            yield f"MCP server {name!r} has changed"


@coded("changed")
def carried_on(meta: RunMeta, now: RunMeta, selection: Selection) -> RunMeta:
    """An environment that was built again from the same pins is noted. Another image of the same name is refused."""
    for before, route in zip(
        (*meta.models.values(), meta.driver), (*map(now.models.get, meta.models), now.driver), strict=True
    ):
        if before and route and (route.base_url, route.scripted) != (before.base_url, before.scripted):
            raise InputError(
                f"cannot resume: model {route.label!r} now leads to another server. Undo that, or start a new run."
            )
    if rejudged := [name for name, record in meta.tasks.items() if now.tasks[name].grading != record.grading]:
        raise InputError(
            f"cannot resume: task {rejudged[0]!r} now has another judge. Undo that, or regrade the run first."
        )
    rebuilt = [name for name, record in meta.tasks.items() if now.tasks[name].environment != record.environment]
    for name in rebuilt:
        if image := selection.tasks[name].environment.image or meta.request.rootfs:
            raise InputError(f"cannot resume: the image {image} has changed. Restore it, or start a new run.")
    notes = [
        *(["an environment was rebuilt"] if rebuilt or now.agents != meta.agents else []),
        *(f"{name} was {new}" for name, new in now.versions.items() if new != meta.versions.get(name)),
        *(["the sandbox enforced other limits"] if now.isolation.enforced != meta.isolation.enforced else []),
    ]
    changes = tuple(dict.fromkeys((*meta.changed_on_resuming, *notes)))
    request = meta.request.model_copy(update={"budget": now.request.budget})
    return meta.model_copy(update={"changed_on_resuming": changes, "request": request})
