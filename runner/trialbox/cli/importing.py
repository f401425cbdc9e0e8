"""import."""

from pathlib import Path

import click


@click.command("import")
@click.argument("kind")
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="A new folder for the tasks."
)
def import_command(kind: str, source: Path, out: Path) -> None:
    """Make tasks from a public set. KIND is humaneval."""
    from trialbox.tasks.importing import import_tasks

    click.echo(f"Imported {import_tasks(kind, source, out)} tasks into {out}.")
