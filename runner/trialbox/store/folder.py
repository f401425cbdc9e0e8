"""A run's folder of plain files."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from trialbox.core.documents import read_stored, validate
from trialbox.core.errors import InputError, coded
from trialbox.core.frozen import digest_of
from trialbox.core.ordering import natural
from trialbox.core.results import FORMAT_VERSION, EarlierAttempt, RunMeta, Slot, TrialResult
from trialbox.core.runs import META
from trialbox.core.usage import Usage
from trialbox.store.durable import PARTIAL, sync_folder, write_text

LOCK, CALLS = ".lock", "calls.jsonl"
RESULT, UNGRADED, AWAY = "result.json", "ungraded.json", "away"
RESULTS = Path("results")


def require_unused(out: Path) -> None:
    """What a runner leaves if it is killed before its first record does not count."""
    if (out / META).exists():
        raise InputError(f"{out} already exists, and holds a run. Choose a new folder, or use `trialbox resume {out}`.")
    if out.exists() and (not out.is_dir() or any(not item.name.endswith((LOCK, PARTIAL)) for item in out.iterdir())):
        raise InputError(f"{out} already exists, and a run never overwrites. Choose a new folder for --out.")


def new_run_path() -> Path:
    stamp = datetime.now().astimezone().strftime("%Y%m%d-%H%M%S")
    for number in count(1):
        path = RESULTS / (f"{stamp}-{number}" if number > 1 else stamp)
        with suppress(FileExistsError):
            path.mkdir(parents=True)
            break
    return path


def folder_name(*parts: str | None) -> str:
    """Readable, safe on every file system, and told apart by its digest where that makes two alike."""
    words = [re.sub(r"[^A-Za-z0-9_-]+", "_", part)[-40:] for part in parts if part]
    return "-".join([*words, digest_of(parts)[:8]])


def trial_path(slot: Slot) -> str:
    return f"trials/{folder_name(slot.task, slot.agent, slot.model, str(slot.repeat))}"


def usage_in(call: bytes) -> Usage:
    """Of a line of calls.jsonl. One that was cut short has none."""
    try:
        return Usage.model_validate(json.loads(call)["usage"])
    except (ValueError, LookupError, TypeError):
        return Usage()


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def claim(self) -> Iterator[None]:
        """One runner at a time. The system frees the lock when its holder dies."""
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self.path / LOCK, timeout=0.5))  # It outlasts `is_claimed`.
            except Timeout:
                raise InputError(
                    f"another runner is at work in {self.path}. Wait for it, or stop it.", "busy"
                ) from None
            yield

    def is_claimed(self) -> bool:
        try:
            with FileLock(self.path / LOCK, blocking=False):
                return False
        except OSError as error:  # Any other means a folder that no runner of this user could write in.
            return isinstance(error, Timeout)

    def write_meta(self, meta: RunMeta) -> None:
        self.write(META, meta.model_dump_json(indent=2) + "\n")

    @coded("bad_run")
    def meta(self) -> RunMeta:
        if not (self.path / META).is_file():
            raise InputError(f"{self.path} is not a run's folder: it has no {META}.")
        data = read_stored(self.path / META)
        if (version := data.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"{self.path} has format {version}, and this reads {FORMAT_VERSION}. Upgrade trialbox.")
        return validate(RunMeta, data, self.path / META)

    def next_attempt(self, slot: Slot) -> TrialResult:
        """The record to fill in. If the agent's work was saved, it is that attempt's, and only grading is left.

        Otherwise it has a new folder, so nothing of an earlier attempt is ever overwritten.
        """
        trial = trial_path(slot)
        earlier: list[EarlierAttempt] = []
        while (self.path / (relative := f"{trial}/{len(earlier) + 1}")).exists():
            if (path := self.path / relative / UNGRADED).exists():
                return validate(TrialResult, read_stored(path), path)
            earlier.append(self._earlier(relative))
        return TrialResult(**dict(slot), folder=self._make(relative), earlier_attempts=tuple(earlier))

    def save_ungraded(self, record: TrialResult) -> None:
        self.write(f"{record.folder}/{UNGRADED}", record.model_dump_json(indent=2) + "\n")

    def _earlier(self, relative: str) -> EarlierAttempt:
        """One that was cut off has no result, but its calls were logged one by one."""
        if result := self._result(self.path / relative):
            return EarlierAttempt(
                folder=relative,
                fault=result.fault,
                usage=result.usage - result.carried_usage,
                judge_usage=result.judge_usage,
            )
        calls = self.path / relative / CALLS
        usage = sum(map(usage_in, calls.read_bytes().splitlines() if calls.exists() else ()), Usage())
        return EarlierAttempt(folder=relative, fault=None, usage=usage)

    def spent(self, slot: Slot | None = None) -> float:
        """Dollars, over every attempt of every trial, or of one."""
        trials = trial_path(slot) if slot else "trials/*"
        attempts = (folder.relative_to(self.path).as_posix() for folder in self.path.glob(f"{trials}/[0-9]*"))
        return sum(self._earlier(attempt).usage.cost_usd or 0.0 for attempt in attempts)

    def has_work(self, result: TrialResult) -> bool:
        """Whether its agent ended in a way that can be graded."""
        return not result.fault or (self.path / result.folder / UNGRADED).exists()

    def reference(self, task: str) -> Path:
        return self.path / "references" / folder_name(task)

    def _make(self, relative: str) -> str:
        (self.path / relative).mkdir(parents=True, exist_ok=True)
        return relative

    def write(self, name: str, text: str | Iterable[str]) -> None:
        write_text(self.path / name, text)

    def save(self, result: TrialResult) -> None:
        self.write(f"{result.folder}/{RESULT}", result.model_dump_json(indent=2) + "\n")
        sync_folder(self.path / result.folder)
        if not result.fault:
            (self.path / result.folder / UNGRADED).unlink(missing_ok=True)

    @coded("bad_run")
    def _result(self, attempt: Path) -> TrialResult | None:
        path = attempt / RESULT
        return validate(TrialResult, read_stored(path), path) if path.exists() else None

    def last_result(self, trial: Path) -> TrialResult | None:
        attempts = sorted(trial.glob("[0-9]*"), key=lambda attempt: natural(attempt.name), reverse=True)
        return next(filter(None, map(self._result, attempts)), None)

    def results(self) -> list[TrialResult]:
        """Each trial's last, from its own file, so also those of a run that was killed."""
        results = filter(None, map(self.last_result, self.path.glob("trials/*/")))
        return sorted(results, key=lambda slot: (natural(slot.task), slot.agent, slot.model or "", slot.repeat))

    def write_lines(self, results: Iterable[TrialResult]) -> None:
        grades = {"grades": {"__all__": {"tests": True, "web": {"tests"}}}}
        brief: Any = {
            **grades,
            "agent_flags": True,
            "rounds": {"__all__": {"answer"}},
            "earlier_verdicts": {"__all__": grades},
        }
        self.write("run.jsonl", (result.model_dump_json(exclude=brief) + "\n" for result in results))
