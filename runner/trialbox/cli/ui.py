"""ui."""

import os
from functools import partial
from pathlib import Path

import click


@click.command()
@click.option(
    "--folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    metavar="DIR",
    help="Where results/ and .env are. Default: the current folder.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any that is free.")
@click.option("--no-browser", is_flag=True, help="Print the link, with its token, and open nothing.")
@click.option("--add-launcher", "only_launcher", is_flag=True, help="Add a desktop launcher for this folder, and exit.")
@click.option("--in-container", is_flag=True, hidden=True, help="As compose.yaml starts it.")
def ui(folder: Path, port: int, no_browser: bool, only_launcher: bool, in_container: bool) -> None:
    """Open the app in a browser: start runs, watch them, and compare them. Quitting it stops no run."""
    if only_launcher:
        from trialbox.ui.launcher import add_launcher

        click.echo(f"Added {add_launcher(folder)}. Delete it to remove the launcher.")
        return
    from trialbox.ui.instance import open_app

    os.chdir(folder)
    app = partial(open_app, port, not no_browser, click.echo, in_container)
    if in_container:
        from trialbox.ui.container import outlive_runs

        outlive_runs(app, click.echo)
    else:
        app()
