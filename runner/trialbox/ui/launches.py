"""Runners as processes of their own, which outlive the app."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from trialbox.core.errors import InputError
from trialbox.core.frozen import Frozen
from trialbox.core.runs import META
from trialbox.store.durable import write_text
from trialbox.store.folder import LOCK, RESULTS
from trialbox.ui.home import HOME, make_home

TRIALBOX = (sys.executable, "-P", "-m", "trialbox")
"""With -P, no file of the user's folder is taken for a module."""
_DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
_TAIL = 8000


class Launch(Frozen):
    """The last command that the app started for a run."""

    run: str
    arguments: tuple[str, ...]
    pid: int
    created: float
    asked_to_stop: bool = False

    @staticmethod
    def start(run: str, arguments: Sequence[str]) -> "Launch":
        make_home()
        (problem := _file(run, "problem")).unlink(missing_ok=True)
        with _file(run, "log").open("wb") as log:
            child = subprocess.Popen(
                [*TRIALBOX, "--problem-file", str(problem), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
                **_DETACHED,
            )
        created = psutil.Process(child.pid).create_time()
        threading.Thread(target=child.wait, daemon=True).start()
        try:
            return Launch(run=run, arguments=tuple(arguments), pid=child.pid, created=created).saved()
        except OSError:
            child.kill()  # No one could see it, or stop it.
            raise

    @staticmethod
    def of(run: str) -> "Launch | None":
        with suppress(OSError, ValueError):
            return Launch.model_validate_json(_file(run, "launch").read_bytes())
        return None

    def saved(self) -> "Launch":
        write_text(_file(self.run, "launch"), self.model_dump_json())
        return self

    @property
    def process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            found = psutil.Process(self.pid)
            # The id may be another's by now. The time moves a little when the clock is set, so it is not enough.
            words = found.cmdline()  # There are none for an instant, as a program is loaded.
            is_same = abs(found.create_time() - self.created) < 5 and (
                not words or str(_file(self.run, "problem")) in words
            )
            if is_same and found.status() != psutil.STATUS_ZOMBIE:
                return found
        return None

    def log(self) -> str:
        with suppress(OSError), _file(self.run, "log").open("rb") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL))
            text = file.read().decode(errors="replace")
            return text.partition("\n")[2] if start else text
        return ""

    def refusal(self, since: float) -> dict[str, str] | None:
        """Why the command would not run, unless the run has gone on since."""
        with suppress(OSError):
            if (file := _file(self.run, "problem")).stat().st_mtime >= since:
                code, _, message = file.read_text(encoding="utf-8").partition("\n")
                return {"code": code, "message": message} if message else None
        return None


def _file(run: str, kind: str) -> Path:
    return HOME / f"{run}.{kind}"


def sweep() -> None:
    """Forgets the runs that never started, or were deleted."""
    for run in (file.stem for file in list(HOME.glob("*.launch"))):
        if (launch := Launch.of(run)) and not launch.process and not (RESULTS / run / META).exists():
            for kind in ("log", "problem", "launch"):
                _file(run, kind).unlink(missing_ok=True)
            with suppress(OSError):
                (RESULTS / run).rmdir()


def stop(folder: Path) -> None:
    """As Ctrl-C does. On Windows it is a kill, which loses no finished trial either."""
    if not (runner := runner_of(folder)):
        raise InputError(f"no runner of yours is at work in {folder}. Stop it where it was started.", "busy")
    with suppress(psutil.NoSuchProcess):
        runner.terminate()
    if (launch := Launch.of(folder.name)) and launch.pid == runner.pid:
        launch.model_copy(update={"asked_to_stop": True}).saved()


def runner_of(folder: Path) -> psutil.Process | None:
    launch = Launch.of(folder.name)
    return (launch.process if launch else None) or _holder((folder / LOCK).resolve())


def _holder(lock: Path) -> psutil.Process | None:
    """A runner that a terminal started."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_runner = {"run", "resume", "demo", "regrade"} & {*process.cmdline()} and process.pid != os.getpid()
            if is_runner and any(Path(file.path) == lock for file in process.open_files()):
                return process
    return None
