"""The paths in a run's record, and the tasks and settings that they lead back to."""

import os
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any

from trialbox import assets, loaded
from trialbox.core.documents import require_text_name
from trialbox.core.errors import InputError, check_each
from trialbox.core.model import SCRIPTED, ModelEntry, Route
from trialbox.core.repository import Repository
from trialbox.core.results import RunMeta
from trialbox.core.task import Task
from trialbox.engine.equipping import required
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


def found_from(run: Path, recorded: str) -> str:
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


def entry_of(route: Route) -> ModelEntry:
    model = f"{SCRIPTED}/{route.script}" if route.script else f"{route.provider}/{route.name}"
    return ModelEntry(
        model=model, base_url=route.base_url, api_key_env=route.api_key_env, speaks=route.speaks, price=route.price
    )


def places_of(run: Path, meta: RunMeta) -> dict[str, Any]:
    """The settings that say where the run and its images are."""
    images = {name: Path(found_from(run, file)) for name, file in meta.request.exported_images.items()}
    repository = repository_of(run, meta)
    return {
        "out": run,
        "repo": repository and Path(repository.path),
        "rootfs": meta.request.rootfs and Path(found_from(run, meta.request.rootfs)),
        "exported_images": images,
        "writable_system": meta.request.writable_system,
        "requirements": _requirements(run, meta),
    }


def driver_of(meta: RunMeta, models: Mapping[str, ModelEntry]) -> dict[str, Any]:
    """The settings that name the run's own driver, or none, whatever today's variables say."""
    own = {meta.driver.label: entry_of(meta.driver)} if meta.driver else {}
    return {"driver_model": next(iter(own), None), "models": {**models, **own}}


def _requirements(run: Path, meta: RunMeta) -> Path | None:
    return Path(found_from(run, meta.request.requirements)) if meta.request.requirements else None


def sources_of(run: Path, meta: RunMeta) -> list[str]:
    return [_source(run, meta, name) if "/" in name else str(assets.DATASETS / name) for name in meta.request.tasks]


def _source(run: Path, meta: RunMeta, recorded: str) -> str:
    """A shipped suite stands in for a bundle's only if it has the very same tasks."""
    try:
        return found_from(run, recorded)
    except InputError:
        if recorded.startswith(_LOADED) and (shipped := assets.DATASETS / recorded.rpartition("/")[2]).is_dir():
            tasks = [task.load().ref for task in find_tasks([str(shipped)]) if task.id in meta.tasks]
            if tasks and all(task.digest == meta.tasks[task.id].digest for task in tasks):
                return str(shipped)
        raise


def repository_of(run: Path, meta: RunMeta) -> Repository | None:
    repository = meta.request.repository
    return repository and repository.model_copy(update={"path": found_from(run, repository.path)})


def tasks_of(
    run: Path, meta: RunMeta, globs: Sequence[str], only: Container[str] | None = None
) -> tuple[dict[str, Task], list[Path]]:
    """The run's tasks as they are today, and the folders of all the tasks beside them."""
    found = {task.id: task for task in find_tasks(sources_of(run, meta), pinned=repository_of(run, meta))}
    own = [found.get(name, Found(name, "", run)) for name in meta.tasks]
    wanted = [task for task in matching_tasks(own, globs) if only is None or task.id in only]
    if gone := [task.id for task in wanted if task.id not in found]:
        raise InputError(f"{run} needs the task {gone[0]!r}, which is gone. Put it back, or leave it out with --task.")
    tasks = (required(task, _requirements(run, meta)) for task in check_each(Found.load, wanted))
    return {task.ref.id: task for task in tasks}, [task.folder for task in found.values()]
