"""The data that ships with the package: adapters, task suites and images."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
CHECKOUT = None if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent.parent
_DATA = CHECKOUT or _PACKAGE / "_data"

ADAPTERS = _DATA / "adapters"
DATASETS = _DATA / "datasets"
IMAGES = _DATA / "images"
KINDS = (ADAPTERS, DATASETS, IMAGES)


def names(kind: Path) -> list[str]:
    return sorted(item.name for item in kind.iterdir() if item.is_dir() and not item.name.startswith("_"))
