"""export."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from trialbox.cli import options
from trialbox.core.errors import InputError


@click.command()
@options.run_folder
@click.option("--out", type=click.Path(path_type=Path), help="A new folder, or for one trial's patch a new file.")
@click.option("--patch", "as_patch", is_flag=True, help="The changes, for `git apply`. One trial's can go to stdout.")
@options.task
@click.option("--agent", "agents", multiple=True, metavar="NAME", help="Only this agent's trials. Repeatable.")
def export(run_folder: Path, out: Path | None, as_patch: bool, task: Sequence[str], agents: Sequence[str]) -> None:
    """Write the final workspace of each trial of RUN, or its changes. RUN may also be one trial's folder."""
    from trialbox.engine.exporting import stored_work
    from trialbox.sandbox.host.folders import write_tree

    results, works, is_one = stored_work(run_folder, task, agents)
    if not out and not (as_patch and len(results) == 1):
        raise InputError(f"say where the work of {len(results)} trials is to go, with --out DIR.")
    if out and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} already exists, and export never overwrites. Choose a new place for --out.")
    for work in works:
        if not work.is_exact:
            click.echo(f"{work.name}: the task's workspace has changed, so untouched files are today's.", err=True)
        if not out:
            sys.stdout.buffer.writelines(work.patch())
            continue
        target = out if is_one and not (as_patch and out.is_dir()) else out / (work.name + ".patch" * as_patch)
        if as_patch:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                file.writelines(work.patch())
        else:
            write_tree(work.browsable(), target)
        click.echo(target)
