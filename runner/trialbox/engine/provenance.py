"""What a run records about itself, so that it can be compared and repeated."""

import platform
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from trialbox import assets
from trialbox.core.agent import Agent
from trialbox.core.frozen import digest_of
from trialbox.core.limits import Limits
from trialbox.core.model import Route
from trialbox.core.results import AgentRecord, Request, RunMeta, TaskRecord
from trialbox.core.rounds import Bounds
from trialbox.core.sandbox import Root
from trialbox.core.task import Task
from trialbox.core.tree import tree_digest
from trialbox.engine.bench import Bench
from trialbox.engine.preparing import Roots
from trialbox.engine.recorded import as_recorded
from trialbox.engine.selection import LIMIT_SETTINGS, Selection
from trialbox.engine.site import network_of
from trialbox.settings import Settings
from trialbox.tasks.discover import source_folder


def task_record(task: Task, root: Root, limits: Limits, bench: Bench) -> TaskRecord:
    return TaskRecord(
        digest=task.ref.digest,
        asked=task.asked,
        workspace=tree_digest(task.workspace),
        has_reference=task.has_reference,
        judges=tuple(bench.judges.routes_of(task) if bench.judges else ()),
        environment=root.digest,
        image=task.environment.image,
        limits=limits,
        suite=task.ref.id.rpartition("/")[0] or task.ref.folder.parent.name,
        difficulty=task.difficulty,
        writable_system=bool(root.users),
    )


def describe_run(
    selection: Selection,
    settings: Settings,
    bench: Bench,
    routes: Mapping[str, Route],
    roots: Roots,
    jobs: int,
    run: Path,
) -> RunMeta:
    isolation = bench.isolation
    tasks = {
        name: task_record(task, roots[name, None], selection.limits[name], bench)
        for name, task in selection.tasks.items()
    }
    agents = {
        agent.name: AgentRecord(
            adapter=agent.folder.name,
            version=agent.manifest.version,
            args=settings.agents[agent.name].args if agent.name in settings.agents else (),
            call=agent.manifest.call,
            digest=agent.digest,
            images=tuple(sorted({roots[name, agent.name].digest for name in tasks})),
        )
        for agent in selection.agents.values()
    }
    entrants = tuple(entrant.key for entrant in selection.entrants)
    network = network_of(settings)
    servers = {name: server.digest for name, server in selection.servers.items()}
    versions = {name: version(name) for name in ("trialbox", "pytest", *(["litellm"] if routes else []))}
    driver = bench.judges and bench.judges.driver
    rounds = Bounds(plan=settings.plan_rounds, work=settings.work_rounds) if driver else None
    return RunMeta(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=selection.seed,
        repeats=settings.repeats,
        jobs=jobs,
        trials=len(selection.plan),
        until_decided=settings.until_decided,
        scripted=any(route.scripted for route in routes.values()),
        versions=versions | {"python": platform.python_version()},
        git_hash=_git_hash(),
        config_hash=digest_of(
            {name: record.model_dump(mode="json", exclude={"suite"}) for name, record in tasks.items()},
            agents,
            sorted(entrants, key=str),
            dict(routes),
            settings.repeats,
            isolation.enforced,
            network,
            servers,
            driver,
            rounds,
        ),
        isolation=isolation,
        network=network,
        mcp_servers=servers,
        request=_request(selection, settings, run),
        entrants=entrants,
        agents=agents,
        models=dict(routes),
        driver=driver,
        rounds=rounds,
        tasks=tasks,
    )


def _request(selection: Selection, settings: Settings, run: Path) -> Request:
    roots = map(source_folder, selection.sources)
    has_tables = settings.mcp_servers or settings.agents.keys() & selection.agents.keys()
    folders = {name: entry.folder for name, entry in settings.mcp_servers.items()}
    repository = selection.repository
    return Request(
        env_allow=settings.env_allow,
        judge=settings.judge.model_dump(exclude_none=True) if settings.judge else {},
        repository=repository and repository.model_copy(update={"path": as_recorded(Path(repository.path), run)}),
        tasks=tuple(root.name if root.parent == assets.DATASETS else as_recorded(root, run) for root in roots),
        agents={name: _source(agent, run) for name, agent in selection.agents.items()},
        config=as_recorded(settings.config, run) if settings.config and has_tables else None,
        server_folders={
            name: as_recorded(Path(folder).expanduser(), run) for name, folder in folders.items() if folder
        },
        **{name: getattr(settings, name) for name in (*LIMIT_SETTINGS, "budget", "fail_under", "writable_system")},
        requirements=as_recorded(settings.requirements, run) if settings.requirements else None,
        rootfs=as_recorded(settings.rootfs, run) if settings.rootfs else None,
        exported_images={name: as_recorded(file, run) for name, file in settings.exported_images.items()},
    )


def _source(agent: Agent, run: Path) -> str:
    if agent.shipped:
        return agent.folder.name
    return as_recorded(agent.folder, run) if agent.folder.name else ""


def _git_hash() -> str | None:
    """trialbox's own commit, when it runs from a checkout."""
    with suppress(OSError, subprocess.CalledProcessError):
        if assets.CHECKOUT and (assets.CHECKOUT / ".git").exists():
            argv = ["git", "-C", str(assets.CHECKOUT), "rev-parse", "HEAD"]
            return subprocess.run(argv, capture_output=True, text=True, check=True).stdout.strip()
    return None
