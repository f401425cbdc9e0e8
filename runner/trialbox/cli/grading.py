"""validate, regrade and calibrate."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trialbox.cli import options

if TYPE_CHECKING:
    from trialbox.core.results import TrialResult


@click.command()
@options.tasks
@options.rounds
@options.task
@options.repository
@options.jobs
@options.backend
@options.rootfs
@options.writable_system
@options.allow_host
@options.grader_allow_host
@options.config
def validate(tasks: Sequence[str], rounds: int, config: Path | None, **flags: Any) -> None:
    """Check that each of TASKS parses and hides its answers, that its reference passes, and that nothing done fails."""
    from collections import Counter

    from trialbox.cli.display import PlainDisplay
    from trialbox.engine import validating
    from trialbox.report.tables import printable
    from trialbox.settings import load_settings

    settings, counts = load_settings(flags, config), Counter[str]()

    def show(finding: validating.Finding) -> None:
        counts[finding.status] += 1
        first, *rest = *finding.reason.splitlines(), *finding.notes
        click.echo(
            "\n".join(map(printable, (f"{finding.task}: {finding.status}: {first}", *(f"  {line}" for line in rest))))
        )

    validating.validate(tasks, settings, rounds, PlainDisplay().preparing, show)
    click.echo(", ".join(f"{count} {status}" for status, count in sorted(counts.items(), reverse=True)) + ".")
    if counts["invalid"] or counts["unchecked"]:
        click.echo(f"Any logs are in {validating.logs_folder(settings)}.", err=True)
        raise click.exceptions.Exit(1)


@click.command()
@options.run_folder
@options.task
@options.jobs
@options.backend
@options.grader_allow_host
@options.config
def regrade(run_folder: Path, config: Path | None, **flags: Any) -> None:
    """Grade the stored work of RUN again with today's tasks, keep the old grades, and list what changed."""
    from trialbox.cli.display import PlainDisplay
    from trialbox.cli.ending import conclude
    from trialbox.engine import regrading
    from trialbox.engine.run import Ending
    from trialbox.report.tables import entrant, printable
    from trialbox.settings import load_settings
    from trialbox.store.folder import RunFolder

    folder, changes, interrupted = RunFolder(run_folder), list[bool](), False

    def show(one: regrading.Regraded) -> None:
        before, after = _verdict(one.before), _verdict(one.after)
        changes.append(before != after)
        if before != after:
            click.echo(
                printable(f"{one.after.task}, {entrant(one.after)}, repeat {one.after.repeat}: {before} -> {after}")
            )

    try:
        regrading.regrade(folder, load_settings(flags, config), PlainDisplay().preparing, show)
    except KeyboardInterrupt:
        interrupted = True
    click.echo(f"Graded again: {len(changes)}. Changed: {sum(changes)}.\n")
    conclude(Ending(folder, interrupted))


def _verdict(result: "TrialResult") -> str:
    if result.fault:
        return f"{result.fault.owner} fault"
    tests = f", tests {result.tests.passed}/{result.tests.total}" if result.tests else ""
    return f"{'pass' if result.passed else 'fail'} (score {result.score:.3g}{tests})"


@click.command()
@options.run_folder
@click.argument("labels", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def calibrate(run_folder: Path, labels: Path, as_json: bool) -> None:
    """Report how far the judge of RUN agrees with a file of LABELS."""
    import json

    from tabulate import tabulate

    from trialbox.engine.calibrating import paired
    from trialbox.report.tables import entrant, printable
    from trialbox.report.view import SCRIPTED_JUDGE
    from trialbox.stats.agreement import agreement
    from trialbox.store.folder import RunFolder

    folder = RunFolder(run_folder)
    scripted, pairs = folder.meta().has_scripted_judge, paired(folder.results(), labels)
    found, apart = (
        agreement([(pair.label, pair.grade.passed) for pair in pairs]),
        [pair for pair in pairs if pair.label != pair.grade.passed],
    )
    if as_json:
        click.echo(
            json.dumps(
                {**dict(found), "scripted": scripted, "disagreements": [pair.result.folder for pair in apart]}, indent=2
            )
        )
        return
    (low, high), cells = found.interval, found.confusion
    kappa = "undefined" if found.kappa is None else f"{found.kappa:.3f}"
    click.echo(f"Labels: {found.labels}. Accuracy: {found.accuracy:.1%} ({low:.1%} to {high:.1%}). Kappa: {kappa}.\n")
    rows = [
        ("labelled pass", cells["true_pass"], cells["false_fail"]),
        ("labelled fail", cells["false_pass"], cells["true_fail"]),
    ]
    click.echo(tabulate(rows, ("", "judged pass", "judged fail")) + "\n")
    for pair in apart:
        trial = f"{pair.result.task}, {entrant(pair.result)}, repeat {pair.result.repeat}"
        click.echo(printable(f"{trial}: labelled {'pass' if pair.label else 'fail'}, but: {pair.grade.reason}"))
    if scripted:
        click.echo(SCRIPTED_JUDGE)
