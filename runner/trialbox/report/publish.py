"""Writes a run's outputs from its trials' own files."""

from trialbox import registry
from trialbox.report.view import View, view_of
from trialbox.store.folder import RunFolder


def publish(folder: RunFolder) -> View:
    view = view_of(folder.meta(), folder.results())
    folder.write_lines(view.results)
    for name in registry.names("reports"):
        folder.write(name, registry.load("reports", name)(view))
    return view
