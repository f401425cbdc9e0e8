"""The files that a grader leaves beside its grade."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from trialbox.core.sandbox import Sink
from trialbox.core.tree import Entry
from trialbox.store.logs import CappedLog


@dataclass(frozen=True)
class ExhibitFolder:
    folder: Path
    base: Path
    """What its places are relative to."""
    log_limit: int

    def place(self, name: str) -> str:
        return (self.folder / name).relative_to(self.base).as_posix()

    @contextmanager
    def log(self, name: str) -> Iterator[Sink]:
        self.folder.mkdir(exist_ok=True)
        with CappedLog(self.folder / name, self.log_limit) as log:
            yield log.write

    def save(self, name: str, entry: Entry) -> str:
        self.folder.mkdir(exist_ok=True)
        with (self.folder / name).open("wb") as file:
            file.writelines(entry.chunks())
        return self.place(name)
