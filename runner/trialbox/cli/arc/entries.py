"""new, check and pack."""

import click

COMMANDS: list[click.Command] = []
