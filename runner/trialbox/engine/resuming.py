"""Takes up a run as it was asked for, and refuses to go on with anything else."""

from collections.abc import Iterator
from pathlib import Path

from trialbox.core.agent import AgentEntry
from trialbox.core.errors import InputError, coded
from trialbox.core.model import Sampling
from trialbox.core.results import RunMeta
from trialbox.core.tree import tree_digest
from trialbox.engine.recorded import (
    driver_of,
    entry_of,
    found_from,
    places_of,
    repository_of,
    sources_of,
)
from trialbox.engine.selection import LIMIT_SETTINGS, Selection, select
from trialbox.settings import Judge, Settings, load_settings


@coded("changed")
def reopen(run: Path, meta: RunMeta, settings: Settings) -> tuple[Selection, Settings]:
    """Of today's settings, only those that cannot change a score are kept."""
    request = meta.request
    tables = load_settings({}, Path(found_from(run, request.config))) if request.config else settings

    def agent(name: str, source: str) -> AgentEntry:
        place = {"adapter": found_from(run, source), **meta.agents[name].model_dump(include={"version", "call"})}
        return tables.agents.get(name, AgentEntry()).model_copy(update=place)

    folders = {name: found_from(run, folder) for name, folder in request.server_folders.items()}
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
        **driver_of(meta, {label: entry_of(route) for label, route in meta.models.items()}),
        **{f"{phase}_rounds": most for phase, most in meta.rounds or ()},
        "backend": meta.isolation.backend,
        "jobs": settings.jobs or meta.jobs,
        **places_of(run, meta),
        **meta.model_dump(include={"seed", "repeats", "until_decided"}),
        **request.model_dump(include=set(LIMIT_SETTINGS)),
    }
    settings = settings.model_copy(update=recorded | {"allow_new_dependencies": False})  # The repository has it.
    selection = select(sources_of(run, meta), settings, meta.tasks, repository_of(run, meta))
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
