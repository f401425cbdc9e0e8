"""grade."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trialbox.cli import options

if TYPE_CHECKING:
    from trialbox.core.grading import Grade

_LAST_LINES = 15


@click.command()
@click.argument("app", type=click.Path(path_type=Path))
@click.argument("source", metavar="TASK")
@options.task
@click.option("--package", "packages", multiple=True, metavar="NAME[@RANGE]", help="Add to the npm cache. Repeatable.")
@click.option("--full-trace", is_flag=True, help="Record the page at each step, which slows the tests.")
@click.option("--fail-under", type=float, metavar="RATE", help="Exit with 1 if a smaller share of the tests passes.")
@click.option("--json", "as_json", is_flag=True, help="Print grade.json.")
@click.option("--out", metavar="DIR", help="For the logs, screenshots and traces. Default: a new one under results/.")
@options.backend
@options.grader_allow_host
@options.config
def grade(
    app: Path, source: str, packages: Sequence[str], full_trace: bool, as_json: bool, config: Path | None, **flags: Any
) -> None:
    """Build and start the app in the folder APP, and score it on TASK as the platform would."""
    from trialbox.cli.display import PlainDisplay
    from trialbox.engine.single import grade_app
    from trialbox.report.tables import printable
    from trialbox.settings import load_settings

    settings = load_settings(flags, config)
    keys = {"trace": "full"} if full_trace else {}
    verdict, out = grade_app(app, source, packages, keys, settings, PlainDisplay().preparing)
    lines = (printable(line) for one in verdict.grades for line in _lines(one, out))
    click.echo(verdict.model_dump_json(indent=2) if as_json else "\n".join(lines))
    if verdict.fault:
        click.echo(printable(f"No score. {verdict.fault.owner} fault: {verdict.fault.message}"), err=True)
    click.echo(f"The logs and evidence are in {out}.", err=True)
    if verdict.fault or (verdict.score or 0) < (settings.fail_under or 0):
        raise click.exceptions.Exit(1)


def _lines(one: "Grade", out: Path) -> Iterator[str]:
    from tabulate import tabulate

    from trialbox.report.tables import Link
    from trialbox.report.web import Graded, tables_of

    assert one.web
    for table in tables_of([Graded((), out.as_posix(), one.web)])[1:]:
        if "error" in table.header:
            for test, result, *details in table.rows:
                yield f"{result}: {test}"
                yield from (
                    f"  {cell.target if isinstance(cell, Link) else cell}" for cell in details if cell.strip("-")
                )
        else:
            yield from tabulate(table.rows, table.header, disable_numparse=True).splitlines()
        yield ""
    if log := one.web.logs.get(one.web.failed_stage or ""):
        last = (out / log).read_text("utf-8", "replace").splitlines()[-_LAST_LINES:]
        yield from (f"{out / log} ends:", *(f"  {line[:300]}" for line in last), "") if last else ()
    yield from one.flags
    counts = one.web.platform
    yield one.reason
    yield f"Score: {counts.score:.1f}. Features: {counts.feature_implemented_count}/{one.web.own.feature_total_count}."


COMMANDS: list[click.Command] = [grade]
