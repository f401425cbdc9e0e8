"""Flags over the environment over `.env` over `--config` over defaults."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_settings import EnvSettingsSource, SettingsError

from trialbox.core.agent import AgentEntry
from trialbox.core.documents import read_document, unwritable, validate
from trialbox.core.errors import InputError, Problems, nearest, suggest
from trialbox.core.frozen import Frozen
from trialbox.settings.environment import variables
from trialbox.settings.keys import PREFIX, Settings

BENCH = {"repo": "BENCH_REPO_PATH", "test_cmd": "BENCH_TEST_CMD", "time_budget_min": "BENCH_TIME_BUDGET_MIN"}
_ROLES = {"SUBJECT": "", "DRIVER": "driver_"}


class CommandAgent(AgentEntry):
    name: str = "agent"


class _AgentTable(Frozen):
    agent: CommandAgent


def load_settings(flags: Mapping[str, Any], config: Path | None = None) -> Settings:
    """Flags that are None or empty were not given."""
    from_variables, known, problems = EnvSettingsSource(Settings), variables(), Problems()
    from_variables.env_vars = {name.lower(): value for name, value in known.items()}
    names = [name.upper() for name in Settings.model_fields]
    for name in (name for name in known if name.upper().startswith(PREFIX)):
        if (short := name.upper().removeprefix(PREFIX)) not in names and (hint := nearest(short, names, 0.8)):
            problems.add(f"unknown variable {name}. {hint}")
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    bench = {
        name: value for name, variable in BENCH.items() if (value := from_variables.env_vars.get(variable.lower()))
    }
    from_file, from_environment = dict[str, Any](), dict[str, Any]()
    with problems:
        from_file = _read(config, problems) if config else {}
    try:
        from_environment = from_variables()
    except SettingsError as error:
        name = PREFIX + str(error).split('"')[1].upper()
        problems.add(f"{name} must hold a table, and is not JSON. Put tables in the --config file.")
    roles = [("BENCH", _benchmark(who, prefix, from_environment | given)) for who, prefix in _ROLES.items()]
    layers = [(f"{config}: ", from_file), *roles, ("BENCH", bench), (PREFIX, from_environment), ("--", given)]
    origins = {name: origin for origin, layer in layers for name in layer}
    for key, *_ in unwritable(bench | from_environment | given):
        problems.add(_with_origin(f"{key}: it is not UTF-8 text. Type it in a UTF-8 terminal, or rename it.", origins))
    try:
        settings = Settings(**{name: value for _, layer in layers for name, value in layer.items()})
    except ValidationError as error:
        from trialbox.core.explaining import explain

        for line in explain(Settings, error):
            problems.add(_with_origin(line, origins))
    problems.raise_any()
    settings._config = config
    return settings


def _benchmark(who: str, prefix: str, above: Mapping[str, Any]) -> dict[str, Any]:
    """A model, its address and its key belong together. If a flag replaces the first or second, none is used."""
    known, name = variables(), f"BENCHMARK_{who}"
    model, url = known.get(f"{name}_MODEL"), known.get(f"{name}_BASE_URL")
    if (model and f"{prefix}model" in above) or (url and f"{prefix}base_url" in above):
        return {}
    key = f"{name}_API_KEY" if f"{name}_API_KEY" in known else None
    found = {
        "model": f"openai/{model}" if url and model and "/" not in model else model,
        "base_url": url,
        "api_key_env": key,
    }
    return {prefix + setting: value for setting, value in found.items() if value}


def _read(config: Path, problems: Problems) -> dict[str, Any]:
    """`agent` may be a table: one agent, or with only `env_allow`, what every agent may have."""
    values = read_document(config)
    for key, value in list(values.items()):
        field = Settings.model_fields.get(key)
        if not isinstance(key, str) or key.startswith("_"):  # pydantic-settings would take it as an option of its own.
            problems.add(f"{config}: unknown key {key!r}. {suggest(str(key), Settings.model_fields)}")
            del values[key]
        elif field and isinstance(value, bool) and bool not in (field.annotation, *get_args(field.annotation)):
            problems.add(f"{config}: {key}: takes a value, and not true, false, yes, no, on or off.")
            del values[key]
    for key in [key for key in values if re.match(r"(agent|judge)\.", str(key))]:  # As TOML would read them.
        outer, _, inner = key.partition(".")
        if not isinstance(values.setdefault(outer, {}), dict):
            raise InputError(f"{config}: {key} cannot go with another value for {outer}. Keep one.")
        values[outer][inner] = values.pop(key)
    if not isinstance(table := values.get("agent"), dict):
        return values
    entry = validate(_AgentTable, {"agent": values.pop("agent")}, config).agent
    if table.keys() <= {"env_allow"}:
        return {"env_allow": entry.env_allow} | values
    if not (entry.command or entry.adapter or "name" in table):
        raise InputError(f"{config}: the key 'agent.command' is missing. Add it.")
    others = values.get("agents", {})
    agents = {entry.name: entry.model_dump(exclude={"name"}), **others} if isinstance(others, dict) else others
    return values | {"agent": [entry.name], "agents": agents}


def _with_origin(line: str, origins: Mapping[str, str]) -> str:
    """Name the setting as the user wrote it."""
    name, _, problem = line.partition(":")
    setting = name.partition(".")[0]
    match origins.get(setting):
        case "--":
            return f"--{setting.replace('_', '-')}:{problem}"
        case "BENCH":
            role = "BENCHMARK_" if setting.startswith("driver") else "BENCHMARK_SUBJECT_"
            return f"{BENCH.get(setting) or role + setting.upper()}:{problem}"
        case origin if origin == PREFIX:
            return f"{PREFIX}{setting.upper()}:{problem}"
        case _:
            return next(iter(origins.values())) + line
