"""Options that several commands share. Their values are checked by the settings, wherever they come from."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from trialbox.cli import completing

agent = click.option(
    "--agent",
    multiple=True,
    metavar="AGENT[=MODEL]",
    shell_complete=completing.agents,
    help="codex, claudecode, opencode, gemini, kimi, mini-swe-agent, basic, arc, oracle, nop, NAME@VERSION, a label "
    "from --config, or an adapter's folder or zip. Repeatable.",
)
arc_call = click.option("--arc-call", metavar="CALL", help="How ARC adapters are called: compatible, older or newest.")
backend = click.option(
    "--backend",
    metavar="NAME",
    shell_complete=completing.backends,
    help="auto (the default), docker, bwrap, seatbelt or job.",
)
config = click.option("--config", type=click.Path(path_type=Path), help="A TOML, JSON or YAML file of these settings.")
jobs = click.option("--jobs", type=int, metavar="N", help="Trials at once. Default: as many as the machine can hold.")
out = click.option("--out", metavar="DIR", help="The run's folder. Default: a new one under results/.")
task = click.option(
    "--task",
    multiple=True,
    metavar="GLOB",
    help="Only the tasks whose id matches, or with !GLOB not those. Repeatable.",
)
writable_system = click.option(
    "--writable-system",
    is_flag=True,
    default=None,
    help="Run Harbor tasks as their own user, usually root, on a writable system.",
)
retries = click.option(
    "--retries", type=int, metavar="N", help="Further attempts after a fault that may pass. Default: 2."
)
rounds = click.option(
    "--repeats", "rounds", type=click.IntRange(1), default=3, metavar="N", help="Of the reference. Default: 3."
)
rootfs = click.option("--rootfs", metavar="TAR", help="For bwrap: an exported image, in place of the host's tools.")
budget = click.option("--budget", type=float, metavar="USD", help="For the whole run, which stops when it is spent.")
grader_allow_host = click.option(
    "--grader-allow-host", multiple=True, metavar="HOST", help="Let graders, and only them, reach a host. Repeatable."
)
allow_host = click.option(
    "--allow-host", multiple=True, metavar="HOST", help="Let all agents reach NAME or *.DOMAIN. Repeatable."
)
tasks = click.argument("tasks", nargs=-1, required=True, shell_complete=completing.suites)
run_folder = click.argument("run_folder", metavar="RUN", type=click.Path(path_type=Path))


def repository(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--allow-new-dependencies", is_flag=True, default=None, help="For all agents, in YAML tasks."),
        click.option("--time-budget-min", type=float, metavar="N", help="For YAML tasks that give none."),
        click.option("--test-cmd", metavar="COMMAND", help="For YAML tasks that give none."),
        click.option("--commit", metavar="REV", help="Of that repository. Default: HEAD."),
        click.option("--repo", metavar="DIR", help="The repository that one-file YAML tasks are posed against."),
    ):
        command = option(command)
    return command
