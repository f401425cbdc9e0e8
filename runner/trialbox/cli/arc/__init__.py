"""trialbox arc."""

import click

from trialbox.cli.arc import entries, grading, platform


@click.group(commands=[*entries.COMMANDS, *grading.COMMANDS, *platform.COMMANDS])
def arc() -> None:
    """Make, check, grade, pack and submit an ARC-Bench entry."""
