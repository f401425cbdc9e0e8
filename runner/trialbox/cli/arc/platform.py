"""submit and status."""

import click

COMMANDS: list[click.Command] = []
