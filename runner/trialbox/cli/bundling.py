"""bundle create, load, list and remove."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from trialbox.cli import options


@click.group()
def bundle() -> None:
    """Carry trialbox, tasks, agents and their images across an air gap, in one file."""


@bundle.command()
@options.tasks
@options.agent
@click.option("--out", "file", required=True, type=click.Path(path_type=Path), metavar="FILE", help="The bundle.")
@click.option(
    "--python", "pythons", multiple=True, metavar="3.N", help="The far side's. Default: this one. Repeatable."
)
@options.task
@options.repository
@options.backend
@options.writable_system
@options.config
def create(tasks: Sequence[str], file: Path, pythons: Sequence[str], config: Path | None, **flags: Any) -> None:
    """Write one file with all that a run of these agents on TASKS needs."""
    from trialbox.bundle import creating
    from trialbox.cli.display import display
    from trialbox.engine.wanted import wanted_by
    from trialbox.settings import load_settings

    settings = load_settings(flags, config)
    wanted = wanted_by(tasks, settings.agent, settings)
    with display() as progress:
        manifest, checksum = creating.create(tasks, wanted, file.expanduser(), pythons, settings, progress.preparing)
    click.echo(f"Wrote {file}, {file.expanduser().stat().st_size / 1e6:,.0f} MB: {manifest.summary}.")
    click.echo(f"Checksum: {checksum}")
    click.echo(f"It installs on {manifest.shipment.machine} with Python {' or '.join(manifest.pythons)}: python3 FILE")
    if restricted := [part.name for part in manifest.components if part.licence.startswith("LicenseRef-")]:
        click.echo(f"The terms of {', '.join(restricted)} may restrict passing it on.")


@bundle.command()
@click.argument("file", type=click.Path(path_type=Path))
@options.backend
@options.config
def load(file: Path, config: Path | None, **flags: Any) -> None:
    """Verify all of FILE, and then make its suites and agents runnable by name."""
    from trialbox.bundle import loading
    from trialbox.cli.display import display
    from trialbox.report.tables import printable
    from trialbox.settings import load_settings

    with display() as progress:
        manifest, checksum, outcome = loading.load(file, load_settings(flags, config), progress.preparing)
    click.echo(f"Loaded {printable(manifest.summary)}.\nChecksum: {checksum}\n{outcome}")


@bundle.command("list")
def list_bundles() -> None:
    """Show the loaded bundles, the latest first."""
    from trialbox.bundle.loading import listing
    from trialbox.report.tables import printable

    lines = [printable(f"{name}  made {made.created[:10]}  {made.summary}") for name, made in listing().items()]
    click.echo("\n".join(lines) or "No bundle is loaded.")


@bundle.command()
@click.argument("name")
@options.config
def remove(name: str, config: Path | None) -> None:
    """Remove a loaded bundle, by the name that `list` shows. `trialbox clean` removes what was prepared from it."""
    from trialbox.bundle import loading
    from trialbox.settings import load_settings

    loading.remove(name, load_settings({}, config))
    click.echo(f"Removed {name}.")
