"""Uploads a zip and starts its run, once however often it is asked.

Only starting costs money, and the platform starts a run only once. So a run's id is on disk before it is started, and
every try begins by looking for the run that an earlier one made.
"""

from dataclasses import dataclass
from pathlib import Path

from trialbox.arc.platform_api import BusyError, DeniedError, Platform, UnsettledError
from trialbox.arc.platform_reading import parsed, patiently, read_run
from trialbox.arc.platform_runs import DELETED, PENDING, Record, Run
from trialbox.arc.receipts import Receipts, held, receipts_path, write_receipts
from trialbox.arc.upload import Upload
from trialbox.core.errors import InputError
from trialbox.core.sandbox import Say


def submit(platform: Platform, upload: Upload, attempt: int, say: Say) -> Run:
    path = receipts_path(platform.address, platform.email)
    with held(path) as receipts:
        submitter = _Submitter(platform, upload, attempt, say, path, receipts)
        try:
            return patiently(submitter.advance, say)
        except InputError as error:
            raise UnsettledError(str(error)) if submitter.has_asked else error from None


@dataclass
class _Submitter:
    platform: Platform
    upload: Upload
    attempt: int
    say: Say
    path: Path
    receipts: Receipts
    has_asked: bool = False
    """Whether it has asked for a start, and not been refused."""

    @property
    def _ids(self) -> list[str]:
        return self.receipts.runs.setdefault(f"{self.upload.file_name} {self.upload.task}", [])

    def advance(self) -> Run:
        earlier = self._earlier()
        paid = [run for run in earlier if not self._awaits_start(run)]
        if self.attempt > len(paid) + 1:
            raise InputError(f"--attempt {self.attempt} skips a number. The next is --attempt {len(paid) + 1}.")
        if self.attempt > len(paid):
            run = next(filter(self._awaits_start, earlier), None) or self._create()
            self._record(*paid, run)
            return self._start(run)
        self._record(*paid[: self.attempt])
        if not self.has_asked:
            self.say(
                f"Already submitted, so nothing was started. To pay for another run, add --attempt {len(paid) + 1}."
            )
        return self._read(paid[self.attempt - 1].id)

    def _record(self, *runs: Run) -> None:
        self._ids.extend([run.id for run in runs if run.id not in self._ids])
        self.receipts.last = runs[-1].id
        self._save()

    def _awaits_start(self, run: Run) -> bool:
        return run.status == PENDING and run.id not in self.receipts.accepted

    def _earlier(self) -> list[Run]:
        """The runs of this zip and task. One that was turned away does not count."""
        runs = {run_id: self._read(run_id) for run_id in self._ids}
        runs |= {run.id: run for run in self._listed() if run.id not in runs}
        return [run for run in runs.values() if not (run.id in self.receipts.refused and run.never_ran)]

    def _read(self, run_id: str) -> Run:
        try:
            return read_run(self.platform, run_id)
        except DeniedError as error:
            if error.status != 404:
                raise
            return Run(id=run_id, status=DELETED)

    def _listed(self) -> list[Run]:
        """The upload's name finds its runs with no receipt, as when a CI job is retried on a new machine."""
        try:
            rows = self.platform.call("GET", "/runs", params={"requirement_id": self.upload.task})
        except DeniedError as error:
            if error.status not in (404, 405):
                raise
            self.say("This platform lists no runs, so only those submitted from this machine are known.")
            return []
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise UnsettledError("the platform's list of runs is not in the known form")
        wanted = (self.upload.file_name, self.upload.task)
        runs = (parsed(Run, row) for row in rows if (row.get("original_filename"), row.get("requirement_id")) == wanted)
        return sorted(runs, key=lambda run: run.created_at or "")

    def _create(self) -> Run:
        if submission := self.receipts.uploads.get(self.upload.digest):
            try:
                return self._run_of(submission)
            except DeniedError as error:
                if error.status not in (404, 409):  # Deleted, or no longer the competition's latest.
                    raise
        self.say(f"Uploading {self.upload.file_name} ({len(self.upload.content):,} bytes).")
        file = (self.upload.file_name, self.upload.content, "application/zip")
        reply = self.platform.call("POST", "/submissions", data=self.upload.form, files={"file": file})
        self.receipts.uploads[self.upload.digest] = submission = parsed(Record, reply, "submission").id
        self._save()
        return self._run_of(submission)

    def _run_of(self, submission: str) -> Run:
        form = {"submission_id": submission, "requirement_id": self.upload.task}
        return parsed(Run, self.platform.call("POST", "/runs", data=form))

    def _start(self, run: Run) -> Run:
        self.receipts.refused.discard(run.id)
        self._save()
        self.say(f"Starting run {run.id}.")
        self.has_asked = True
        try:
            reply = self.platform.call("POST", f"/runs/{run.id}/start")
        except (BusyError, DeniedError) as error:
            if isinstance(error, DeniedError) and error.status == 409:  # Perhaps a slow earlier request has arrived.
                run = read_run(self.platform, run.id)
                if "already running" in error.detail or not (run.status == PENDING or run.never_ran):
                    return run
            self.has_asked = False
            self.receipts.refused.add(run.id)
            self._save()
            raise
        self.receipts.accepted.add(run.id)
        self._save()
        return parsed(Run, reply)

    def _save(self) -> None:
        write_receipts(self.path, self.receipts)
