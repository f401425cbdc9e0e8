"""A run's folder of plain files."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from itertools import count
from pathlib import Path

from trialbox.core.documents import read_document, read_text, validate
from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.ordering import natural
from trialbox.core.results import FORMAT_VERSION, RunMeta, Slot, TrialResult

META = "run_meta.json"
RESULTS = Path("results")


def require_unused(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} already exists, and a run never overwrites. Choose a new folder for --out.")


def _folder_name(*parts: str | None) -> str:
    """Readable, safe on every file system, and told apart by its digest where that makes two alike."""
    words = [re.sub(r"[^A-Za-z0-9_-]+", "_", part)[-40:] for part in parts if part]
    return ".".join([*words, digest_of(parts)[:8]])


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def create(cls, out: Path | None, meta: RunMeta) -> "RunFolder":
        """Creating the metadata file is what claims the folder, so two runners cannot both have it."""
        stamp = datetime.fromisoformat(meta.started).astimezone().strftime("%Y%m%d-%H%M%S")
        for path in [out] if out else (RESULTS / (f"{stamp}-{n}" if n > 1 else stamp) for n in count(1)):
            path.mkdir(parents=True, exist_ok=True)
            try:
                with (path / META).open("x", encoding="utf-8") as file:
                    file.write(meta.model_dump_json(indent=2) + "\n")
            except FileExistsError:
                continue
            return cls(path)
        raise InputError(f"{out} holds another run. Choose a new folder for --out.")

    def meta(self) -> RunMeta:
        if not (self.path / META).is_file():
            raise InputError(f"{self.path} is not a run's folder: it has no {META}.")
        data = read_document(self.path / META)
        if (version := data.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"{self.path} has format {version}, and this reads {FORMAT_VERSION}. Upgrade trialbox.")
        return validate(RunMeta, data, self.path / META)

    def trial(self, slot: Slot) -> str:
        return self._make(f"trials/{_folder_name(slot.task, slot.agent, slot.model, str(slot.repeat))}")

    def reference(self, task: str) -> str:
        return self._make(f"references/{_folder_name(task)}")

    def _make(self, relative: str) -> str:
        (self.path / relative).mkdir(parents=True, exist_ok=True)
        return relative

    def write(self, name: str, text: str) -> None:
        """The file appears whole or not at all."""
        partial = self.path / f"{name}.partial"
        partial.write_text(text, encoding="utf-8", newline="")
        partial.replace(self.path / name)

    def save(self, result: TrialResult) -> None:
        self.write(f"{result.folder}/result.json", result.model_dump_json(indent=2) + "\n")

    def results(self) -> list[TrialResult]:
        """From the trials' own files, so also those of a run that was killed."""
        results = []
        for path in self.path.glob("trials/*/result.json"):
            try:
                results.append(validate(TrialResult, json.loads(read_text(path)), path))
            except ValueError as error:
                raise InputError(f"{path}: {error}") from None
        return sorted(results, key=lambda slot: (natural(slot.task), slot.agent, slot.model or "", slot.repeat))

    def write_lines(self, results: Iterable[TrialResult]) -> None:
        brief = {"grades": {"__all__": {"tests"}}}
        self.write("run.jsonl", "".join(result.model_dump_json(exclude=brief) + "\n" for result in results))
