"""What the client tells its workers of the run, and what each of them makes of that."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from trialbox.agents.launch import GATEWAY_KEYS
from trialbox.core.documents import validate
from trialbox.core.errors import InputError
from trialbox.core.model import ModelEntry, Sampling
from trialbox.core.sandbox import Isolation
from trialbox.core.shipment import Holding, Shipment
from trialbox.engine import judges
from trialbox.engine.bench import graders_of
from trialbox.engine.cluster.messages import SUITE, Brief
from trialbox.engine.entrants import Entrant
from trialbox.engine.selection import Selection, private_paths
from trialbox.engine.shipping import agent_in, tasks_in
from trialbox.gateway.routes import address_variable, identified, shown_name
from trialbox.settings import Settings

_THE_RUNS = (
    *("agent", "model", "models", "base_url", "api_key_env", "speaks", "price", *Sampling.model_fields, "budget"),
    *("judge", "driver_model", "driver_base_url", "driver_api_key_env", "plan_rounds", "work_rounds"),
    *("allow_host", "grader_allow_host", "writable_system"),
)
"""The settings that the client decides. The backend, the cache and the number of jobs are each worker's own."""
_SHORTEST_KEY = 16


def brief_of(
    run: str, selection: Selection, settings: Settings, host: Mapping[str, str], floor: Isolation, shipment: Shipment
) -> Brief:
    agents = selection.agents
    allowed = {name for agent in agents.values() for name in agent.manifest.env_allow}.difference(GATEWAY_KEYS)
    brief = Brief(
        run=run,
        choices=settings.model_dump(mode="json", include=set(_THE_RUNS)),
        addresses=_addresses(selection, settings, host),
        passed=tuple(sorted(allowed & host.keys())),
        floor=floor,
        shipment=shipment,
        agents=agents,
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


def _addresses(selection: Selection, settings: Settings, host: Mapping[str, str]) -> dict[str, str]:
    """Else a worker would call the provider's own service, where the user had meant another server."""
    wanted = {grader.judge for task in selection.tasks.values() for grader in graders_of(task) if grader.judge}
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

    return own.model_copy(update={name: value(name) for name in _THE_RUNS} | {"rootfs": None, "exported_images": {}})


def variables_for(brief: Brief, own: Mapping[str, str]) -> dict[str, str]:
    if missing := [name for name in brief.passed if name not in own]:
        raise InputError(f"an agent is to get {', '.join(missing)}, which is not set there. No value is sent: set it.")
    for name, value in brief.addresses.items():
        if (own.get(name) or own.get(name.replace("_BASE_URL", "_API_BASE"), value)).rstrip("/") != value.rstrip("/"):
            raise InputError(f"its {name} is not the client's, so its key may be for another server. Make them alike.")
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
