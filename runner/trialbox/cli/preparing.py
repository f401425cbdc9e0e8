"""prepare."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from trialbox.cli import completing, options

REAL_AGENTS = ("codex", "claudecode", "opencode")


@click.command()
@click.argument("tasks", nargs=-1, shell_complete=completing.suites)
@options.agent
@options.task
@options.repository
@options.backend
@options.rootfs
@options.writable_system
@click.option("--bake", is_flag=True, help="Keep what each Harbor task's verifier installs, so that it grades offline.")
@options.grader_allow_host
@options.config
def prepare(tasks: Sequence[str], bake: bool, config: Path | None, **flags: Any) -> None:
    """Build ahead of time what a run of these agents on TASKS needs. With neither, Codex, Claude Code, OpenCode."""
    from trialbox.cli.display import display
    from trialbox.engine import preparing
    from trialbox.engine.wanted import wanted_by
    from trialbox.sandbox.choose import choose_backend
    from trialbox.settings import load_settings

    settings = load_settings(flags | ({"writable_system": True} if bake else {}), config)
    wanted = wanted_by(tasks, settings.agent or (() if tasks else REAL_AGENTS), settings)
    chosen, agents = wanted.equipped, wanted.agents
    with choose_backend(settings, wanted.private) as (backend, isolation), display() as progress:
        roots = preparing.prepare(backend, isolation.machine, chosen or [None], agents, progress.preparing)
        if bake:
            from trialbox.engine.baking import bake_each

            bake_each(chosen, roots, backend, settings, progress.preparing)
    ready = [f"{agent.name} {agent.manifest.version}".strip() for agent in agents]
    click.echo(f"Ready on {isolation.backend}: {', '.join(ready + [f'{len(chosen)} tasks'] * bool(chosen))}.")
