"""The `trialbox` command and its exit statuses."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from trialbox.cli.arc import arc
from trialbox.cli.bundling import bundle
from trialbox.cli.comparing import compare
from trialbox.cli.exporting import export
from trialbox.cli.grading import calibrate, regrade, validate
from trialbox.cli.importing import import_command
from trialbox.cli.interrupts import INTERRUPTED, handle_interrupts, say_last_words
from trialbox.cli.new import new
from trialbox.cli.preparing import prepare
from trialbox.cli.running import demo, report, resume, run
from trialbox.cli.ui import ui
from trialbox.cli.upkeep import clean, doctor
from trialbox.core.errors import InputError, code_of

BAD_INPUT = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            path = getattr(error, "filename", None)
            message = f"{path}: {getattr(error, 'strerror', '')}." if path else str(error)
            click.echo(f"Error: {message}", err=True)
            if file := ctx.params["problem_file"]:
                with suppress(OSError):
                    file.write_text(f"{code_of(error)}\n{message}", encoding="utf-8", errors="replace")
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            say_last_words()
            ctx.exit(INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[
        run,
        resume,
        demo,
        ui,
        prepare,
        validate,
        regrade,
        calibrate,
        export,
        import_command,
        new,
        arc,
        bundle,
        report,
        compare,
        doctor,
        clean,
    ],
)
@click.version_option(package_name="trialbox", prog_name="trialbox")
@click.option("--problem-file", type=click.Path(path_type=Path), hidden=True, help="Where the app reads a refusal.")
def trialbox(problem_file: Path | None) -> None:
    """Compare coding agents fairly, each sealed in its own sandbox."""


def _collect_seldom() -> None:
    """Imports make many objects and little garbage. So the first collection is late, and the one at exit skips them."""
    gc.set_threshold(250_000)
    gc.callbacks.append(lambda *_: gc.set_threshold(10_000))
    atexit.register(gc.freeze)


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # Or names of files, and so ids and scores, would depend on the locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    _collect_seldom()
    handle_interrupts()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # On Windows, click would put files' names in place of a --task glob, and a key in place of %ITS_VARIABLE%.
    trialbox(prog_name="trialbox", help_option_names=["-h", "--help"], windows_expand_args=False)
