"""What there is to choose from, and what a choice would run and cost."""

from typing import Any

from trialbox import assets
from trialbox.agents.catalog import MANIFEST
from trialbox.core.documents import read_document
from trialbox.core.errors import InputError, check_each, coded
from trialbox.core.frozen import digest_of
from trialbox.engine.outlay import outlay_of
from trialbox.engine.selection import select
from trialbox.gateway.routes import resolve_route
from trialbox.gateway.secrecy import Redactor
from trialbox.settings import DOTENV, Settings, load_settings, variables
from trialbox.ui.choice import Choice, Flags, command_line
from trialbox.ui.runs import problem_of


@coded("bad_setting")
def offer(in_container: bool) -> dict[str, Any]:
    """Of keys, only the names of their variables."""
    manifests = {name: read_document(assets.ADAPTERS / name / MANIFEST) for name in assets.names(assets.ADAPTERS)}
    agents = sorted(manifests.items(), key=lambda item: (item[1]["model"] == "none", "install" not in item[1]))
    return {
        "agents": [{"name": name, "description": manifest["description"]} for name, manifest in agents],
        "suites": [{"name": name} for name in sorted(assets.names(assets.DATASETS), key=lambda name: name != "smoke")],
        "keys": sorted(name for name in variables() if name.endswith("_KEY")),
        "dotenv": None if in_container else str(DOTENV.absolute()),
    }


@coded("bad_setting")
def settings_of(flags: Flags) -> Settings:
    return load_settings(flags)


def plan(choice: Choice) -> dict[str, Any]:
    """A missing key leaves the count and the cost to be seen. No server is asked anything."""
    typed = choice.model_dump_json()
    with coded("bad_setting"):
        known = variables()
    if Redactor("", known).text(typed) != typed:
        return {"problem": {"code": "key_typed"}}
    settings = settings_of(choice.flags)
    selection = select(choice.sources, settings)
    answer = {
        **outlay_of(selection, settings).model_dump(),
        "tasks": len(selection.tasks),
        "entrants": len(selection.entrants),
        "repeats": settings.repeats,
        "command": command_line(choice.arguments()),
    }
    answer["digest"] = digest_of(answer)
    if settings.until_decided and len(selection.entrants) < 2:
        return answer | {"problem": {"code": "needs_rival"}}
    try:
        check_each(
            lambda label: resolve_route(label, settings, known), filter(None, (one.model for one in selection.entrants))
        )
    except InputError as error:
        return answer | {"problem": problem_of(error)}
    return answer
