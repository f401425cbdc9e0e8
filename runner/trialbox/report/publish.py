"""Writes a run's outputs from its trials' own files."""

import gc

from trialbox import registry
from trialbox.core.assessment import JSON, MARKDOWN, Assessment
from trialbox.core.documents import read_stored, validate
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
    paths = {result.folder: folder.path / result.folder / JSON for result in results}
    assessments = {name: validate(Assessment, read_stored(path), path) for name, path in paths.items() if path.exists()}
    for name, one in assessments.items():
        folder.write(f"{name}/{MARKDOWN}", assessment.page(one))
    view = view_of(meta, results, assessments, folder.path)
    folder.write_lines(view.results)
    for name in registry.names("reports"):
        folder.write(name, registry.load("reports", name)(view))
    return view
