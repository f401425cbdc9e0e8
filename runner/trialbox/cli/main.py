"""The `trialbox` command and its exit statuses."""

import signal
import sys
from typing import Any

import click

from trialbox.cli.importing import import_command
from trialbox.cli.preparing import prepare
from trialbox.cli.running import demo, report, resume, run
from trialbox.cli.upkeep import clean, doctor
from trialbox.core.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130
_STOPPING = (signal.SIGINT, signal.SIGTERM)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            path = getattr(error, "filename", None)
            click.echo(f"Error: {path}: {getattr(error, 'strerror', '')}." if path else f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, commands=[run, resume, demo, prepare, import_command, report, doctor, clean])
@click.version_option(package_name="trialbox", prog_name="trialbox")
def trialbox() -> None:
    """Compare coding agents fairly, each sealed in its own sandbox."""


def _interrupt(*_: object) -> None:
    """Once. Winding down is quick, and a second Ctrl-C would only cut short the reports."""
    for number in _STOPPING:
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def main() -> None:
    for number in _STOPPING:
        signal.signal(number, _interrupt)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    trialbox(prog_name="trialbox", help_option_names=["-h", "--help"])
