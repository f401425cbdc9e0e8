"""Warns of imports that an adapter has not declared."""

import json
from contextlib import suppress
from pathlib import Path

from trialbox.agents.arc.files import ENTRY_POINTS, entry_point
from trialbox.agents.catalog import load_agent
from trialbox.agents.launch import runtime_marks
from trialbox.core import layout
from trialbox.core.capture import Capture
from trialbox.core.errors import FaultError, InputError
from trialbox.core.sandbox import Command, SandboxSpec, Say
from trialbox.engine.selection import private_paths
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings


def undeclared(archive: Path, settings: Settings, say: Say) -> list[str]:
    agent, printed, said = load_agent(str(archive)), Capture(1 << 20), Capture(600)
    start, source = entry_point(agent.files) or "", Path(__file__).with_name("import_probe.py").read_text()
    try:
        with (
            choose_backend(settings, private_paths(settings, ())) as (backend, _),
            backend.open(SandboxSpec(backend.prepare(None, agent, say))) as sandbox,
        ):
            runtimes = runtime_marks(sandbox.places.agent)
            python = f"{layout.PROJECT}/venv/bin/python" if agent.project else runtimes["python"]
            argv = [python, "-I", "-c", source, sandbox.places.adapter, start, layout.PROJECT, runtimes["node"]]
            if sandbox.spawn(Command(argv, {}, printed, said)).wait(120):
                return [f"its imports could not be checked: {said}"]
    except (FaultError, TimeoutError) as error:
        raise InputError(f"the adapter's imports cannot be checked: {str(error) or 'that hangs'}.") from None
    found: dict[str, str] = {}
    for row in str(printed).splitlines():
        with suppress(ValueError, TypeError):  # An installed package may print when Python starts.
            path, line, name, is_borrowed = json.loads(row)
            fate = "It works only while the platform happens to have it" if is_borrowed else "The platform lacks it too"
            found.setdefault(
                name, f"{path}:{line} imports {name}, which {ENTRY_POINTS[start]} does not declare. {fate}"
            )
    return list(found.values())
