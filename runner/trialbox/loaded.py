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


def name_of(path: Path) -> str:
    """That of a suite or an agent, which may be a zip."""
    return path.stem if path.suffix.lower() == ".zip" else path.name


def named(kind: str) -> dict[str, Path]:
    """Suites or agents. Of two with one name, the later bundle's."""
    paths = (path for bundle in reversed(bundles()) for path in bundle.glob(f"{kind}/*"))
    return {name_of(path): path for path in paths if path.name != "_shared"}


def holder_of(path: Path) -> Path | None:
    """The folder of the bundle that a suite, a task or an agent is in."""
    return next((folder for folder in path.parents if folder.parent == home()), None)
