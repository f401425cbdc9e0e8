"""grade."""

import click

COMMANDS: list[click.Command] = []
