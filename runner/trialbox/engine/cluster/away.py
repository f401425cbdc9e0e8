"""The run folder's record of the trials that are with workers, and how they come back into it."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from trialbox.core.documents import read_stored, validate
from trialbox.core.errors import InputError, coded
from trialbox.core.ordering import natural
from trialbox.core.portable import portable
from trialbox.core.results import Fault, Slot, TrialResult
from trialbox.engine.cluster import parcel
from trialbox.engine.cluster.messages import Handover
from trialbox.sandbox.shipping.blobs import sha256_of
from trialbox.store.durable import durable, sync_folder, write_text
from trialbox.store.folder import AWAY, CALLS, RESULT, UNGRADED, RunFolder, trial_path


class Away:
    def __init__(self, folder: RunFolder) -> None:
        self._folder, self._path = folder, folder.path / AWAY

    def file(self, handover: Handover, suffix: str) -> Path:
        return self._path / f"{handover.ticket}{suffix}"

    @coded("bad_run")
    def outstanding(self) -> list[Handover]:
        """A client that was killed may have left the record of one that has its score."""
        found = []
        for path in sorted(self._path.glob("*.json")):
            handover = validate(Handover, read_stored(path), path)
            if (result := self._folder.last_result(self._folder.path / trial_path(handover.slot))) and result.counts:
                self.forget(handover)
            else:
                found.append(handover)
        return found

    def hand_over(self, run: str, worker: str, slot: Slot, retries: int) -> Handover:
        trial, first = self._folder.path / trial_path(slot), 1
        while (trial / str(first)).exists() and not (trial / str(first) / UNGRADED).exists():
            first += 1
        handover = Handover(
            run=run, ticket=secrets.token_hex(8), worker=worker, slot=slot, retries=retries, first=first, earlier=None
        )
        self._path.mkdir(exist_ok=True)
        files = parcel.files_in(trial, self._folder.path)
        if files := {name: path for name, path in files.items() if parcel.is_open(name, trial_path(slot), 1)}:
            with durable(self.file(handover, ".tar")) as file:
                parcel.write(files, file)
            handover = handover.model_copy(update={"earlier": sha256_of(self.file(handover, ".tar"))})
        self.note(handover)
        sync_folder(self._path)
        return handover

    def note(self, handover: Handover) -> None:
        write_text(self.file(handover, ".json"), handover.model_dump_json())

    def forget(self, handover: Handover) -> None:
        for suffix in (".json", ".tar", ".back"):
            self.file(handover, suffix).unlink(missing_ok=True)
        shutil.rmtree(self.file(handover, ""), ignore_errors=True)

    def tidy(self) -> None:
        if not any(self._path.glob("*.json")):
            shutil.rmtree(self._path, ignore_errors=True)

    def give_up(self) -> None:
        for handover in self.outstanding():
            self.lose(handover, "the run was resumed without its cluster")
        self.tidy()

    def lose(self, handover: Handover, why: str) -> TrialResult:
        """An attempt with a fault, and with what its calls are known to have used."""
        record = self._folder.next_attempt(handover.slot)
        if not (self._folder.path / record.folder / UNGRADED).exists():
            record = record.model_copy(update={"worker": handover.worker, "usage": handover.usage})
        fault = Fault(owner="runner", message=f"worker {handover.worker} was lost: {portable(why)}")
        self._folder.save(result := record.model_copy(update={"fault": fault}))
        self.forget(handover)
        return result

    def take_back(self, handover: Handover) -> TrialResult | None:
        """None if it was cut off."""
        run, trial, staged = self._folder.path, trial_path(handover.slot), self.file(handover, "")
        checks = self._folder.reference(handover.slot.task)
        logs = f"{checks.relative_to(run).as_posix()}/"
        shutil.rmtree(staged, ignore_errors=True)
        parcel.extract(
            self.file(handover, ".back"),
            staged,
            lambda name: name.startswith(logs) or parcel.is_open(name, trial, handover.first),
        )
        attempts, result = sorted((staged / trial).glob("[0-9]*"), key=lambda path: natural(path.name)), None
        for number, attempt in enumerate(attempts, handover.first):
            if attempt.name != str(number):
                raise InputError(f"attempt {number} is missing")
            if any((attempt / name).is_dir() for name in (RESULT, UNGRADED, CALLS)):
                raise InputError(f"attempt {number} has a folder in a file's place")
            ungraded, result = self._stamp(attempt / UNGRADED, handover), self._stamp(attempt / RESULT, handover)
            if (run / trial / attempt.name / UNGRADED).exists() and not (ungraded or result):
                raise InputError(f"attempt {number} lacks the work that was sent for grading")
        for name, path in parcel.files_in(staged / logs, staged).items():
            with suppress(FileExistsError, IsADirectoryError, NotADirectoryError):  # Another worker's logs are there.
                (run / name).parent.mkdir(parents=True, exist_ok=True)
                path.replace(run / name)
        (run / trial).mkdir(parents=True, exist_ok=True)
        for name in (*(attempt.name for attempt in attempts), *[parcel.CHECKPOINTS] * bool(attempts)):
            with suppress(FileNotFoundError):
                (run / trial / name).rename(staged / name)
            if (staged / trial / name).exists():
                sync_folder(staged / trial / name)
                (staged / trial / name).rename(run / trial / name)
        sync_folder(run / trial)
        self.forget(handover)
        return result

    def _stamp(self, path: Path, handover: Handover) -> TrialResult | None:
        if not path.exists():
            return None
        trial, number = trial_path(handover.slot), int(path.parent.name)
        try:
            record = TrialResult.model_validate_json(path.read_bytes())
        except ValueError:
            raise InputError(f"its {path.name} is not a trial's result") from None
        folders = [*(one.folder for one in record.earlier_attempts), record.folder]
        is_its_own = all(getattr(record, name) == value for name, value in handover.slot)
        if not is_its_own or folders != [f"{trial}/{count + 1}" for count in range(number)]:
            raise InputError(f"its {path.name} is another trial's")
        worker: str | None = handover.worker
        if (saved := self._folder.path / record.folder / UNGRADED).exists():  # Only the grading was left.
            worker = validate(TrialResult, read_stored(saved), saved).worker
        write_text(path, (record := record.model_copy(update={"worker": worker})).model_dump_json(indent=2) + "\n")
        return record
