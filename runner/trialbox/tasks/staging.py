"""A folder that appears whole, or not at all."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

STAGE = ".importing-"
_SWEEP = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """In a hidden folder, so that not even a killed import leaves half a set to be found."""
    home = next(folder for folder in (out, *out.parents) if folder.exists())
    with _temporary(home) as temporary:
        folder = Path(temporary, "tasks")
        folder.mkdir()
        yield folder
        if home == out:  # It may be the current folder, or a mount point.
            for child in list(folder.iterdir()):
                child.rename(out / child.name)
        else:
            out.parent.mkdir(parents=True, exist_ok=True)
            folder.rename(out)


@contextmanager
def _temporary(home: Path) -> Iterator[str]:
    """Another process removes it, also if this one ends first: Ctrl-C allows less time than many files take."""
    path = tempfile.mkdtemp(prefix=STAGE, dir=home)
    sweeper = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _SWEEP, path],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield path
    finally:
        sweeper.communicate()
