"""new, check and pack."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trialbox.cli import options

if TYPE_CHECKING:
    from trialbox.arc.trying import Outcome

_exclude = click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out, as in .gitignore. Repeatable.")
_call = click.option("--arc-call", metavar="CALL", help="newest (the default), compatible or older.")
_UNPLAYED = (
    "The scripted model writes an app only through a shell tool, and this adapter offered it none. So the adapter "
    "starts and ends well, but what it would build is untried. Grade a real run's app with `trialbox arc grade`."
)


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--agent", metavar="AGENT", help="Drive this agent, such as codex. Default: a model with one shell tool.")
def new(folder: Path, agent: str | None) -> None:
    """Copy the reference adapter into FOLDER, to start from."""
    from trialbox.arc.starting import create

    _warn(create(folder, agent))
    click.echo(f"Made {folder}. Its agent is in driver.py. Try it with `trialbox arc check`.")


@click.command()
@click.argument("adapter")
@click.argument("task", required=False)
@_call
@_exclude
@click.option("--time-limit", type=float, metavar="SECONDS", help="For the adapter. Default: 300.")
@options.allow_host
@options.backend
@options.config
@options.out
def check(adapter: str, task: str | None, exclude: Sequence[str], config: Path | None, **flags: Any) -> None:
    """Try ADAPTER, a folder, zip or git URL, as the platform would, with no model spend. Default TASK: a counter."""
    import tempfile

    from trialbox.arc import packing, trying
    from trialbox.arc.sources import name_of
    from trialbox.cli.display import display
    from trialbox.report.publish import publish
    from trialbox.report.tables import outcome, printable
    from trialbox.settings import load_settings

    settings = load_settings(flags, config)
    with tempfile.TemporaryDirectory() as scratch, display() as progress:
        packed = packing.pack(adapter, Path(scratch, f"{name_of(adapter)}.zip"), exclude)
        tried = trying.check(packed.path, task, settings, progress)
    result = tried.result
    publish(tried.run)
    _warn(tried.warnings)
    click.echo(printable(f"{result.task} on the scripted model: {outcome(result)}"))
    is_sound = result.stop == "finished" and not result.fault
    if not is_sound:
        _last_lines(tried)
    elif result.usage.calls and not tried.took_the_script and not result.passed:
        click.echo(_UNPLAYED)
        is_sound = all(grade.web.failed_stage in (None, "deliverable") for grade in result.grades if grade.web)
    else:
        is_sound = not any(grade.web and grade.web.failed_stage for grade in result.grades)
    click.echo(f"Logs: {tried.folder}\nReport: {tried.run.path / 'report.html'}")
    if not is_sound:
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("adapter")
@click.option(
    "--out", "target", type=click.Path(dir_okay=False, path_type=Path), metavar="ZIP", help="Default: NAME.zip."
)
@_exclude
@click.option("--no-start", is_flag=True, help="Do not start the zip in a sandbox.")
@_call
@options.allow_host
@options.backend
@options.config
def pack(
    adapter: str, target: Path | None, exclude: Sequence[str], no_start: bool, config: Path | None, **flags: Any
) -> None:
    """Write ADAPTER, a folder or git URL, as a zip for the platform, once that has started in a clean sandbox."""
    import hashlib
    import tempfile

    from trialbox.arc import packing, trying
    from trialbox.arc.sources import name_of
    from trialbox.cli.display import display
    from trialbox.core.errors import InputError
    from trialbox.report.tables import outcome, printable
    from trialbox.settings import load_settings
    from trialbox.store.durable import durable

    settings, target = load_settings(flags, config), target or Path(f"{name_of(adapter)}.zip")
    if target.suffix.lower() != ".zip":
        raise InputError(f"--out {target}: Only .zip uploads are supported.")
    with tempfile.TemporaryDirectory() as scratch:
        packed = packing.pack(adapter, Path(scratch, target.name), exclude, target.resolve())
        if packed.left_out:
            more = f" and {len(packed.left_out) - 12} more" * (len(packed.left_out) > 12)
            click.echo(printable(f"Left out: {', '.join(packed.left_out[:12])}{more}"), err=True)
        if not no_start:
            with display() as progress:
                tried, has_started = trying.start(packed.path, settings, progress)
            _warn(tried.warnings)
            if not has_started:
                why = outcome(tried.result.model_copy(update={"grades": ()})).removeprefix("fail: ")
                click.echo(printable(f"The zip does not start in a clean sandbox, so it was not written: {why}"))
                _last_lines(tried)
                click.echo("If it needs a network, add --allow-host HOST or --no-start.")
                raise click.exceptions.Exit(1)
        content = packed.path.read_bytes()
    target.parent.mkdir(parents=True, exist_ok=True)
    with durable(target) as file:
        file.write(content)
    facts = f"{packed.files} files, {len(content):,} bytes, SHA-256 {hashlib.sha256(content).hexdigest()}"
    click.echo(f"Wrote {target}: {facts}. It {'was not started' if no_start else 'starts in a clean sandbox'}.")


def _warn(warnings: Iterable[str]) -> None:
    from trialbox.report.tables import printable

    for warning in warnings:
        click.echo(printable(f"warning: {warning}"))


def _last_lines(tried: "Outcome") -> None:
    from trialbox.report.tables import printable

    for line in tried.last_lines() if tried.result.seconds is not None else ():
        click.echo(f"  | {printable(line[:300])}")


COMMANDS: list[click.Command] = [new, check, pack]
