"""Whether runs were held under the same rules, so that a gap between their agents is the agents' own."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any

from trialbox.core.errors import InputError
from trialbox.core.model import Route, Sampling
from trialbox.core.results import RunMeta, TaskRecord
from trialbox.stats.analysis import Sample

MAX_SHOWN = 12


def require_comparable(runs: Mapping[str, Sample]) -> None:
    (first, one), *others = runs.items()
    problems = [line for name, other in others for line in _differences(first, one.meta, name, other.meta)]
    for name, sample in runs.items() if others else ():
        if stale := {r.task for r in sample.results if r.counts and r.task_digest != sample.meta.tasks[r.task].grading}:
            problems.append(f"{name} has grades from an earlier version of {_some(stale)}: regrade it")
    if problems:
        problems[MAX_SHOWN:] = [f"and {len(problems) - MAX_SHOWN} more"] * (len(problems) > MAX_SHOWN)
        lines = "".join(f"\n  {line}" for line in problems)
        raise InputError(
            f"these runs cannot be compared fairly:{lines}\nRun the agents again with the same tasks and settings.",
            "not_comparable",
        )


def notes_on(runs: Mapping[str, RunMeta]) -> list[str]:
    """Differences that may move a score, but are no reason to refuse."""
    facts = {name: _circumstances(meta) for name, meta in runs.items()}
    notes = [
        f"The runs differ in {what}: " + "; ".join(f"{own[what]} in {name}" for name, own in facts.items()) + "."
        for what in next(iter(facts.values()))
        if len({own[what] for own in facts.values()}) > 1
    ]
    rebuilt = {
        task
        for one, other in combinations(runs.values(), 2)
        for task, record in one.tasks.items()
        if record.environment != other.tasks[task].environment
    }
    return notes + [f"The runs had different builds of the environment for {_some(rebuilt)}."] * bool(rebuilt)


def _differences(first: str, one: RunMeta, second: str, other: RunMeta) -> Iterator[str]:
    for name, meta, rest in ((first, one, other), (second, other, one)):
        if only := meta.tasks.keys() - rest.tasks.keys():
            yield f"the tasks differ: only {name} has {_some(only)}"
    # Two builds from the same pins are only noted. These are another image.
    is_given = one.request.rootfs or other.request.rootfs
    shared = ((task, one.tasks[task], other.tasks[task]) for task in one.tasks.keys() & other.tasks.keys())
    if unlike := [task for task, a, b in shared if a.environment != b.environment and (is_given or a.image)]:
        yield f"the environments of {_some(unlike)} differ between {first} and {second}"
    theirs = _rules(other)
    for what, value in _rules(one).items():
        if value != theirs[what]:
            yield f"{what}: {value} in {first}, {theirs[what]} in {second}"
    tasks: dict[tuple[str, str, str], list[str]] = {}
    for task in one.tasks.keys() & other.tasks.keys():
        theirs = _task_rules(other.tasks[task])
        for what, value in _task_rules(one.tasks[task]).items():
            if value != theirs[what]:
                is_digest = what in _DIGESTS
                tasks.setdefault((what, "", "") if is_digest else (what, value, theirs[what]), []).append(task)
    for (what, value, their_value), names in sorted(tasks.items()):
        values = (
            f": {value} in {first}, {their_value} in {second}" if value else f" differ between {first} and {second}"
        )
        yield f"{what} of {_some(names)}{values}"


_DIGESTS: dict[str, Callable[[TaskRecord], str]] = {
    "the files": lambda task: task.digest,
    "the instructions": lambda task: task.asked,
    "the starting files": lambda task: task.workspace,
}
_LIMITS = {"seconds": "time", "steps": "step", "tokens": "token", "cost_usd": "cost"}


def _task_rules(task: TaskRecord) -> dict[str, str]:
    return {
        **{what: digest(task) for what, digest in _DIGESTS.items()},
        **{f"the {_LIMITS.get(name, name)} limit": _shown(value) for name, value in task.limits},
        "the judges": _listed(map(_model, task.judges)),
        "the writable system": _shown(task.writable_system),
    }


def _rules(meta: RunMeta) -> dict[str, str]:
    rounds, repository = meta.rounds, meta.request.repository
    return {
        "the network hosts that agents could reach": _listed(meta.network.agent),
        "the network hosts that graders could reach": _listed(meta.network.grader),
        "what the sandbox did not enforce": _listed({*meta.isolation.not_enforced} - {"cpu"}),
        "the supervising driver": _model(meta.driver) if meta.driver else "none",
        "the rounds of supervision": f"{rounds.plan} to plan and {rounds.work} to work" if rounds else "none",
        "the MCP servers": _listed(f"{name} ({digest[:8]})" for name, digest in meta.mcp_servers.items()),
        "new dependencies allowed": _shown(bool(repository and repository.new_dependencies)),
    }


def _circumstances(meta: RunMeta) -> dict[str, str]:
    box = meta.isolation
    sampling = next((route.sampling for route in meta.models.values()), Sampling())
    return {
        "backend": f"{box.backend} {box.version}",
        "whether processors were limited": _shown("cpu" in box.enforced),
        "machine": f"{box.machine} with {box.cpus} processors and {box.memory_mb} MB",
        "trials at once": str(meta.jobs),
        "repeats": str(meta.repeats),
        "imposed model settings": _listed(f"{name} {value}" for name, value in sampling if value is not None),
        "variables given to all agents": _listed(meta.request.env_allow),
        "trialbox's version": meta.versions["trialbox"],
    }


def _model(route: Route) -> str:
    return f"{route.provider}/{route.name}" + (f" at {route.base_url}" if route.base_url else "")


def _shown(value: Any) -> str:
    return {None: "none", True: "yes", False: "no"}[value] if isinstance(value, bool | None) else f"{value:.15g}"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(set(names))) or "none"


def _some(tasks: Iterable[str]) -> str:
    names = sorted(tasks)
    more = f" and {len(names) - 3} more" * (len(names) > 3)
    return f"task{'s' * (len(names) > 1)} {', '.join(map(repr, names[:3]))}{more}"
