"""Where loaded bundles are. They are data and no cache, since a machine with no network cannot make them again."""

from pathlib import Path

import platformdirs

SUITES, AGENTS, BAKED, BLOBS, SHIPMENT = "suites", "agents", "baked", "blobs", "shipment.json"
NAME_LENGTH = 12
"""A bundle's folder is named by the start of its checksum."""


def home() -> Path:
    return platformdirs.user_data_path("trialbox").resolve() / "bundles"


def bundles() -> list[Path]:
    """The one that was loaded last comes first."""
    marks = sorted(home().glob(f"{'[0-9a-f]' * NAME_LENGTH}/{SHIPMENT}"), key=lambda mark: -mark.stat().st_mtime_ns)
    return [mark.parent for mark in marks]


def named(kind: str) -> dict[str, Path]:
    """Suites or agents. Of two with one name, the later bundle's."""
    folders = (folder for bundle in reversed(bundles()) for folder in bundle.glob(f"{kind}/*"))
    return {folder.name: folder for folder in folders if folder.name != "_shared"}


def holder_of(path: Path) -> Path | None:
    """The folder of the bundle that a suite, a task or an agent is in."""
    return next((folder for folder in path.parents if folder.parent == home()), None)
