"""What the client tells its workers of the run, and what each of them makes of that."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from trialbox.agents.launch import GATEWAY_KEYS
from trialbox.core.documents import validate
from trialbox.core.errors import InputError
from trialbox.core.grading import JudgeModel
from trialbox.core.model import ModelEntry
from trialbox.core.sandbox import Isolation
from trialbox.core.shipment import Holding, Shipment
from trialbox.engine import judges
from trialbox.engine.bench import graders_of
from trialbox.engine.cluster.messages import SUITE, Brief
from trialbox.engine.entrants import Entrant
from trialbox.engine.selection import Selection, private_paths
from trialbox.engine.shipping import agent_in, tasks_in
from trialbox.gateway.routes import address_variable, identified, shown_name
from trialbox.settings import Judge, Settings

_EACH_WORKERS = {"backend", "cache_dir", "jobs", "chromium", "debian_mirror", "conda_mirror"}
_USED_UP = {
    *("agents", "mcp_servers", "requirements", "repo", "test_cmd", "exported_images"),
    *("rootfs", "out", "cluster", "executor"),
}
"""These are part of the tasks and agents by now, or name the client's files. A worker has their defaults."""
_THE_RUNS = Settings.model_fields.keys() - _EACH_WORKERS - _USED_UP
_SHORTEST_KEY = 16


def brief_of(
    run: str, selection: Selection, settings: Settings, host: Mapping[str, str], floor: Isolation, shipment: Shipment
) -> Brief:
    brief = Brief(
        run=run,
        choices=settings.model_dump(mode="json", include=_THE_RUNS),
        addresses=_addresses(selection, settings, host),
        judged_by=_judged_by(selection, settings, host),
        passed=passed_to(selection, host),
        floor=floor,
        shipment=shipment,
        agents=selection.agents,
        entrants=tuple(entrant.key for entrant in selection.entrants),
        limits=selection.limits,
    )
    named = settings.key_variables
    if any(shown_name(name) != name for name in named):
        raise InputError("a key stands where the name of its variable belongs. Give the name that the workers use.")
    sent = brief.model_dump_json() + "".join(one.entry.model_dump_json() for one in selection.servers.values())
    for name, value in host.items():
        if (name in named or name.endswith("_API_KEY")) and len(value) >= _SHORTEST_KEY and value.strip() in sent:
            raise InputError(
                f"the key in {name} is written in an agent's or an MCP server's settings, and would go to the "
                "workers. Take it out. An agent gets a worker's own variable through env_allow."
            )
    return brief


def passed_to(selection: Selection, variables: Mapping[str, str]) -> tuple[str, ...]:
    """The names of those variables that an agent gets."""
    allowed = {name for agent in selection.agents.values() for name in agent.manifest.env_allow}
    return tuple(sorted(allowed.difference(GATEWAY_KEYS) & variables.keys()))


def _judges_of(selection: Selection) -> set[JudgeModel]:
    return {grader.judge for task in selection.tasks.values() for grader in graders_of(task) if grader.judge}


def _judged_by(selection: Selection, settings: Settings, host: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    found: set[tuple[str, str | None]] = set()
    for judge in _judges_of(selection):
        found.add((judges.MODEL, model := judges.model_of(judge, settings, host)))
        if model not in settings.models:
            own = host.get(judges.BASE_URL) or (settings.judge or Judge()).base_url
            found.add((judges.BASE_URL, own or judge.base_url))
    return tuple(sorted((name, value) for name, value in found if value))


def _addresses(selection: Selection, settings: Settings, host: Mapping[str, str]) -> dict[str, str]:
    """Else a worker would call the provider's own service, where the user had meant another server."""
    wanted = _judges_of(selection)
    found = {name: host[name] for name in (judges.MODEL, judges.BASE_URL) if wanted and name in host}
    if url := found.get(judges.BASE_URL):
        validate(ModelEntry, {"model": "", "base_url": url}, judges.BASE_URL)
    urls = {entrant.model: settings.base_url for entrant in selection.entrants}
    urls[settings.driver_model] = settings.driver_base_url
    urls |= dict.fromkeys({judges.model_of(judge, settings, host) for judge in wanted} & settings.models.keys())
    for label in filter(None, urls):
        entry = settings.models.get(label) or ModelEntry(model=label, base_url=urls[label])
        provider = "" if entry.base_url else identified(entry.model, settings.models)[0]
        if provider and (url := address_variable(provider, host)):
            found[f"{provider.upper()}_BASE_URL"] = url
    return found


def settings_for(brief: Brief, own: Settings) -> Settings:
    def value(name: str) -> Any:
        kind: Any = Settings.model_fields[name].annotation
        return TypeAdapter(kind).validate_python(brief.choices[name])

    defaults = {name: Settings.model_fields[name].default for name in _USED_UP}
    return own.model_copy(update={name: value(name) for name in _THE_RUNS} | defaults)


def variables_for(brief: Brief, own: Mapping[str, str]) -> dict[str, str]:
    if missing := [name for name in brief.passed if name not in own]:
        raise InputError(f"an agent is to get {', '.join(missing)}, which is not set there. No value is sent: set it.")
    for name, value in brief.addresses.items():
        if (own.get(name) or own.get(name.replace("_BASE_URL", "_API_BASE"), value)).rstrip("/") != value.rstrip("/"):
            raise InputError(f"its {name} is not the client's, so its key may be for another server. Make them alike.")
    for name, value in brief.judged_by:
        if own.get(name, value).rstrip("/") != value.rstrip("/"):
            raise InputError(f"its {name} would replace the run's judge, which has {value}. Unset it there.")
    return {**own, **brief.addresses}


def require_fit(brief: Brief, isolation: Isolation) -> None:
    if isolation.machine != brief.shipment.machine:
        raise InputError(f"its processor is {isolation.machine}, and the run's is {brief.shipment.machine}.")
    if lacking := [name for name in brief.floor.enforced if name not in isolation.enforced]:
        raise InputError(
            f"its {isolation.backend} does not enforce {', '.join(lacking)}, and the client's {brief.floor.backend} "
            "does. Run `trialbox doctor` there, or give the run the workers' --backend."
        )


def selection_for(brief: Brief, holding: Holding, settings: Settings) -> Selection:
    agents = {name: agent_in(holding, agent) for name, agent in brief.agents.items()}
    entrants = [Entrant(agents[name], model) for name, model in brief.entrants]
    return Selection((), tasks_in(holding, SUITE), brief.limits, entrants, 0, [], private_paths(settings, []), {})
