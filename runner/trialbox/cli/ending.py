"""The end of a run: its table, what to do next, and its exit status."""

import shutil
import sys

import click

from trialbox.cli.display import how_to_resume
from trialbox.core.errors import is_disk_full
from trialbox.engine.run import Ending
from trialbox.report.publish import publish
from trialbox.report.tables import printable
from trialbox.report.terminal import closing_text
from trialbox.report.view import View
from trialbox.store.folder import RunFolder


def show(folder: RunFolder) -> View:
    view = publish(folder)
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    click.echo(f"{closing_text(view, width)}\nReport: {folder.path / 'report.html'}")
    return view


def conclude(ending: Ending, cluster: str | None = None) -> None:
    stopped, view = ending.stopped_because, None
    try:
        view = show(ending.folder)
    except OSError as error:
        if not is_disk_full(error):
            raise
        stopped = "the disk is full"
    if stopped:
        click.echo(printable(f"The run stopped: {stopped}."), err=True)
    if ending.interrupted:
        raise KeyboardInterrupt
    if unscored := not view or view.analysis.samples[0].unscored:
        click.echo(how_to_resume(ending.folder.path, cluster), err=True)
    least = view and view.meta.request.fail_under
    low = [row.agent for row in view.standings if (row.pass_rate or 0) + 1e-12 < least] if view and least else []
    if low:
        click.echo(f"Below --fail-under {least}: {', '.join(low)}.", err=True)
    if low or unscored:
        raise click.exceptions.Exit(1)
