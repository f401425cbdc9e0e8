"""Writes a run's outputs from its trials' own files."""

import gc
from collections.abc import Callable, Iterable
from pathlib import Path

from trialbox import registry
from trialbox.core.assessment import JSON, MARKDOWN, Assessment
from trialbox.core.documents import read_stored, validate
from trialbox.core.results import TrialResult
from trialbox.report import assessment
from trialbox.report.view import View, view_of
from trialbox.store.folder import RunFolder


def publish(folder: RunFolder) -> View:
    gc.disable()  # It would walk every result again and again, for a fifth of a large run's time.
    try:
        return _publish(folder)
    finally:
        gc.enable()


def _publish(folder: RunFolder) -> View:
    meta, results = folder.meta(), folder.results()
    assessments = assessments_in(folder.path, results)
    for name, one in assessments.items():
        folder.write(f"{name}/{MARKDOWN}", assessment.page(one))
    view = view_of(meta, results, assessments, folder.path)
    folder.write_lines(view.results)
    for name in registry.names("reports"):
        folder.write(name, registry.load("reports", name)(view))
    return view


def assessments_in(
    run: Path, results: Iterable[TrialResult], place: Callable[[Path, str], Path] = Path.joinpath
) -> dict[str, Assessment]:
    """By trial's folder. `place` finds a file of the run by its name."""
    assessed = (result.folder for result in results if (run / result.folder / JSON).exists())
    return {trial: read_assessment(place(run, f"{trial}/{JSON}")) for trial in assessed}


def read_assessment(file: Path) -> Assessment:
    return validate(Assessment, read_stored(file), file)
