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
        return patiently(_Submitter(platform, upload, attempt, say, path, receipts).advance, say)


@dataclass
class _Submitter:
    platform: Platform
    upload: Upload
    attempt: int
    say: Say
    path: Path
    receipts: Receipts
    has_asked: bool = False

    @property
    def _ids(self) -> list[str]:
        return self.receipts.runs.setdefault(f"{self.upload.file_name} {self.upload.task}", [])

    def advance(self) -> Run:
        earlier = self._earlier()
        if self.attempt > len(earlier) + 1:
            raise InputError(f"--attempt {self.attempt} skips a number. The next is --attempt {len(earlier) + 1}.")
        run = earlier[self.attempt - 1] if self.attempt <= len(earlier) else self._create()
        if run.id not in self._ids:
            self._ids.append(run.id)
        self.receipts.last = run.id
        self._save()
        if self._awaits_start(run):
            return self._start(run)
        if not self.has_asked:
            another = sum(not self._awaits_start(one) for one in earlier) + 1
            self.say(f"Already submitted, so nothing was started. To pay for another run, add --attempt {another}.")
        return read_run(self.platform, run.id) if run.status != DELETED else run

    def _awaits_start(self, run: Run) -> bool:
        return run.status == PENDING and run.id not in self.receipts.accepted

    def _earlier(self) -> list[Run]:
        """The runs of this zip and task, those that were started first. One that was turned away does not count."""
        runs = {run_id: self._read(run_id) for run_id in self._ids}
        runs |= {run.id: run for run in self._listed() if run.id not in runs}
        counted = (run for run in runs.values() if not (run.id in self.receipts.refused and run.never_ran))
        return sorted(counted, key=self._awaits_start)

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
            if isinstance(error, DeniedError) and "already running or completed" in error.detail:
                return read_run(self.platform, run.id)
            self.receipts.refused.add(run.id)
            self._save()
            raise
        self.receipts.accepted.add(run.id)
        self._save()
        return parsed(Run, reply)

    def _save(self) -> None:
        write_receipts(self.path, self.receipts)
