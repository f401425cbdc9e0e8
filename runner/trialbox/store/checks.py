"""What was found out about a task by grading its reference and its untouched workspace, kept from run to run."""

import shutil
from contextlib import suppress
from pathlib import Path

from trialbox.core.frozen import Frozen
from trialbox.core.grading import Grade
from trialbox.core.tree import Tree
from trialbox.store.changes import load_changes, save_changes

FOLDER = "checks"
_FILE = "findings.json"


class Findings(Frozen):
    """Only what passed is kept, so a task that is invalid is tried again each time."""

    reference: tuple[Grade, ...] | None = None
    untouched: tuple[Grade, ...] | None = None
    is_valid: bool = False


class CheckCache:
    """Any of it may be missing or half written, and is then found out again."""

    def __init__(self, cache_dir: Path, key: str) -> None:
        self._folder = cache_dir / FOLDER / key

    def load(self, pristine: Tree | None) -> tuple[Findings, Tree | None]:
        """With the pristine workspace, also the workspace as the reference left it."""
        try:
            findings = Findings.model_validate_json((self._folder / _FILE).read_bytes())
            return findings, load_changes(
                self._folder, pristine
            ) if pristine is not None and findings.reference else None
        except Exception:
            return Findings(), None

    def save(self, findings: Findings, trees: tuple[Tree, Tree] | None) -> None:
        with suppress(OSError):
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(exist_ok=True)
            if trees:
                save_changes(self._folder, *trees)
            (self._folder / _FILE).write_text(findings.model_dump_json(), encoding="utf-8")

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
