"""A new adapter: a copy of the reference one, with a driver for another agent if one is asked for."""

import json
from pathlib import Path

from trialbox import assets
from trialbox.agents.catalog import MANIFEST, load_agent
from trialbox.agents.launch import NEVER_COMPACT
from trialbox.core.agent import Agent
from trialbox.core.environment import NODE, Packages
from trialbox.core.errors import InputError
from trialbox.core.placeholders import fill
from trialbox.core.tree import Tree, file_of, overlay, read_tree, write_tree
from trialbox.sandbox.contents import adapter_tree

_NODE = "node-linux-{arch}"
"""The npm package of Node's own binary. The platform's Node is too old for some agents, and a zip lists only these."""
_DRIVER = '''"""The agent, run as a program. This is the one file to replace."""

from flow.programs import Program

MODEL = "gpt-5.5"
"""The newest platform names no model."""

work = Program(
{keys}).work
'''


def create(folder: Path, agent_name: str | None) -> list[str]:
    """Returns what the user should know."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists, and is not an empty folder. Name a new one.")
    tree, notes = read_tree(assets.ADAPTERS / "arc"), []
    if agent_name and agent_name != "arc":
        agent = load_agent(agent_name)
        tree = overlay(tree, _for_agent(agent, tree))
        if agent.manifest.speaks == "gemini":
            notes.append(f"{agent.name} speaks Gemini's protocol, which the platform's endpoint is not known to serve.")
        notes += (f"{agent.name} calls {name}, which the platform may lack." for name in agent.manifest.install.needs)
    write_tree(tree, folder)
    return notes


def _for_agent(agent: Agent, reference: Tree) -> Tree:
    manifest, install = agent.manifest, agent.manifest.install
    if manifest.protocol != "command":
        raise InputError(f"agent {agent.name!r} is on the {manifest.protocol} protocol. Name one on `command`.")
    if install.dockerfile or set(install.conda) - set(Packages(pip=("any",)).with_runtimes(["{node}"]).conda):
        raise InputError(
            f"agent {agent.name!r} needs more than pip and npm packages, which is all that a zip can list."
        )
    npm = (*install.npm, *[f"{_NODE}@{NODE.partition('=')[2]}"] * (NODE in install.conda))
    package, moved = _package_json(npm)

    def literal(text: str) -> str:
        for name, alias in moved.items():
            text = text.replace(f"node_modules/{name}/", f"node_modules/{alias}/")
        known = {"version": manifest.version, "mcp": "", "node": f"{{agent}}/node_modules/{_NODE}/bin/node"}
        text = fill(text.replace("{gateway}/v1", "{base_url}"), known | {"compact_at": str(NEVER_COMPACT)})
        lines = [json.dumps(line, ensure_ascii=False) for line in text.splitlines(keepends=True) or [""]]
        return lines[0] if len(lines) == 1 else "(" + "".join(f"\n{' ' * 12}{line}" for line in lines) + "\n        )"

    keys = "    command=(\n" + "".join(f"        {literal(word)},\n" for word in manifest.command) + "    ),\n"
    for key, table in (("env", manifest.env), ("home", manifest.home)):
        rows = "".join(f"        {literal(name)}: {literal(text)},\n" for name, text in table.items())
        keys += f"    {key}={{\n{rows}    }},\n" * bool(table)
    texts = {
        "driver.py": _DRIVER.format(keys=keys),
        "requirements.txt": reference["requirements.txt"].read().decode() + "".join(f"{pin}\n" for pin in install.pip),
        MANIFEST: reference[MANIFEST].read().decode().replace('"chat"', f'"{manifest.speaks or "chat"}"'),
        **({"package.json": package} if npm else {}),
    }
    own = {f"agent/{path}": entry for path, entry in adapter_tree(agent).items() if path != MANIFEST}
    return own | {name: file_of(text.encode()) for name, text in texts.items()}


def _package_json(pins: tuple[str, ...]) -> tuple[str, dict[str, str]]:
    """A package for one processor is listed for both, as optional. Where its name is the same, each gets an alias."""
    tables: dict[str, dict[str, str]] = {"dependencies": {}, "optionalDependencies": {}}
    moved = {}
    for pin in pins:
        name, _, version = pin[1:].partition("@")
        name, version = pin[0] + name, version or "*"
        if "{arch}" in version and "{arch}" not in name:
            moved[name] = f"{name}-{{arch}}"
            name, version = moved[name], f"npm:{pin}"
        for marks in ({"os": "linux", "arch": arch} for arch in ("x64", "arm64")):
            tables["optionalDependencies" if "{arch}" in pin else "dependencies"][fill(name, marks)] = fill(
                version, marks
            )
    return json.dumps(
        {"private": True} | {key: table for key, table in tables.items() if table}, indent=2
    ) + "\n", moved
