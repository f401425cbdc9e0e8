"""run, resume, demo and report."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trialbox.cli import options

if TYPE_CHECKING:
    from trialbox.settings import Settings

cluster = click.option(
    "--cluster", metavar="ADDRESS", help="Run on a Dask scheduler's workers: tls://HOST:PORT, or tcp:// on loopback."
)


@click.command()
@options.tasks
@options.agent
@options.arc_call
@click.option("--model", multiple=True, metavar="MODEL", help="A LiteLLM name, or one from --config. Repeatable.")
@click.option("--base-url", metavar="URL", help="The model server's address, usually ending in /v1.")
@click.option(
    "--api-key-env", metavar="VAR", help="The variable that holds the key. Default: the provider's usual one."
)
@click.option("--speaks", metavar="LIST", help="The server's own protocols, from chat,responses,messages,gemini.")
@click.option("--price", metavar="IN,CACHED,OUT", help="Dollars a million tokens. Default: from LiteLLM's table.")
@click.option(
    "--reasoning-effort", metavar="LEVEL", help="For all agents: none, minimal, low, medium, high, xhigh, max."
)
@click.option("--temperature", type=float, help="For all agents, in place of their own sampling.")
@click.option("--top-p", type=float, help="For all agents, in place of their own sampling.")
@click.option("--max-output-tokens", type=int, metavar="N", help="In each reply, for all agents.")
@click.option("--driver-model", metavar="MODEL", help="Has each agent plan first, and keeps it going until it is done.")
@click.option(
    "--driver-base-url", metavar="URL", help="The driver's server. Default: --base-url, for the same provider."
)
@click.option("--driver-api-key-env", metavar="VAR", help="The variable that holds the driver's key.")
@click.option("--plan-rounds", type=int, metavar="N", help="The most plans that a driver asks for. Default: 3.")
@click.option("--work-rounds", type=int, metavar="N", help="The most rounds of work under a driver. Default: 5.")
@click.option("--requirements", metavar="FILE", help="For projects: another requirements document.")
@click.option("--repeats", type=int, metavar="N", help="Trials for each task and agent. Default: 1.")
@click.option("--until-decided", is_flag=True, default=None, help="Stop as soon as the best agent is known.")
@options.jobs
@click.option("--seed", type=int, metavar="N", help="Fixes the shuffled order. Default: a new one, recorded.")
@options.task
@options.repository
@click.option("--list", "only_list", is_flag=True, help="Print the plan, or with no agent the tasks, and run nothing.")
@options.out
@options.config
@options.backend
@cluster
@options.rootfs
@options.writable_system
@options.retries
@click.option("--time-limit", type=float, metavar="SECONDS", help="For each agent. Default: the task's, or 1800.")
@click.option("--max-steps", type=int, metavar="N", help="Model calls in each trial.")
@click.option("--max-tokens", type=int, metavar="N", help="Input and output tokens in each trial.")
@click.option("--max-cost", type=float, metavar="USD", help="For each trial.")
@options.budget
@options.allow_host
@options.grader_allow_host
@click.option("--fail-under", type=float, metavar="RATE", help="Exit 1 if a pass rate is below this, from 0 to 1.")
def run(tasks: Sequence[str], only_list: bool, config: Path | None, **flags: Any) -> None:
    """Run agents on TASKS: a task's folder or YAML file, a folder of them, or a shipped suite such as smoke."""
    from trialbox.settings import load_settings

    settings = load_settings(flags, config)
    if only_list:
        _list(tasks, settings)
    else:
        _run(tasks, settings)


@click.command()
@options.run_folder
@cluster
@options.jobs
@options.retries
@options.budget
@options.config
def resume(run_folder: Path, config: Path | None, **flags: Any) -> None:
    """Run the trials of RUN that have no score, under its original plan."""
    from trialbox.cli.display import display
    from trialbox.cli.ending import conclude
    from trialbox.engine.run import resume
    from trialbox.settings import load_settings

    settings = load_settings(flags, config)
    with display(settings.cluster) as progress:
        ending = resume(run_folder, settings, progress, progress.quote)
    conclude(ending, settings.cluster)


@click.command()
@options.agent
@options.backend
@options.jobs
@options.out
def demo(agent: Sequence[str], **flags: Any) -> None:
    """Run the smoke suite on a scripted model, with no key."""
    from trialbox import assets
    from trialbox.settings import load_settings

    agents = agent or ("basic", "basic=scripted/idle", "oracle", "nop")
    settings = load_settings(flags | {"agent": agents, "model": "scripted/solve"})
    _run([str(assets.DATASETS / "smoke")], settings.for_rehearsal())


@click.command()
@options.run_folder
def report(run_folder: Path) -> None:
    """Write a run's reports again, from the trials that ended."""
    from trialbox.cli.ending import show
    from trialbox.store.folder import RunFolder

    show(RunFolder(run_folder))


def _list(tasks: Sequence[str], settings: "Settings") -> None:
    from trialbox.engine.outlay import outlay_of
    from trialbox.engine.selection import select
    from trialbox.report.tables import printable

    selection = select(tasks, settings)
    rows = [(str(slot.order), slot.task, slot.agent, slot.model or "-", str(slot.repeat)) for slot in selection.plan]
    if rows:
        click.echo(f"{len(rows)} trials with seed {selection.seed}: order, task, agent, model, repeat", err=True)
        if (outlay := outlay_of(selection, settings)).is_paid:
            click.echo(outlay.sentence, err=True)
    click.echo("\n".join("\t".join(map(printable, row)) for row in rows or zip(selection.tasks)))


def _run(tasks: Sequence[str], settings: "Settings") -> None:
    from trialbox.cli.display import display
    from trialbox.cli.ending import conclude
    from trialbox.engine.run import run
    from trialbox.engine.selection import select

    selection = select(tasks, settings)
    with display(settings.cluster) as progress:
        ending = run(selection, settings, progress, progress.quote)
    del selection  # The reports need the room that a large run's tasks take.
    conclude(ending, settings.cluster)
