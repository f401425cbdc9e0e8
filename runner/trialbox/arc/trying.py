"""Tries a packed adapter on the scripted model, which costs nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from trialbox import assets
from trialbox.arc.imports import undeclared
from trialbox.core.errors import InputError
from trialbox.core.results import Slot, TrialResult
from trialbox.core.web import WARNING
from trialbox.engine.progress import Progress
from trialbox.engine.run import run
from trialbox.engine.selection import select
from trialbox.settings import Settings
from trialbox.store.folder import RunFolder
from trialbox.store.transcript import load_transcript

COUNTER = assets.DATASETS / "web" / "counter"
START_SECONDS, CHECK_SECONDS = 15.0, 300.0
_ONLY_COMPATIBLE = (
    "it needs variables that the newest platform no longer sets, such as MODEL, ARCBENCH_TEMPLATE_DIR or "
    "ARCBENCH_WEB_PORT. Give each a default"
)
_OWN: dict[str, Any] = {"agents": {}, "repeats": 1, "jobs": 1}


@dataclass
class Outcome:
    result: TrialResult
    run: RunFolder
    warnings: list[str] = field(default_factory=list)

    @property
    def folder(self) -> Path:
        return self.run.path / self.result.folder

    @property
    def took_the_script(self) -> bool:
        return any(step.get("tool_calls") for step in load_transcript(self.folder)["steps"])

    def last_lines(self) -> list[str]:
        logs = (self.folder / name for name in ("stderr.log", "stdout.log"))
        return next(filter(None, (log.read_text("utf-8", "replace").splitlines()[-12:] for log in logs)), [])


class _OneTrial(Progress):
    """Of a run's progress, only what matters when it is one trial that is never resumed."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def preparing(self, line: str) -> None:
        self._progress.preparing(line)

    write = preparing

    def started(self, slot: Slot) -> None:
        self._progress.started(slot)

    def advanced(self, slot: Slot, line: str) -> None:
        self._progress.advanced(slot, line)


def start(archive: Path, settings: Settings, progress: Progress) -> tuple[Outcome, bool]:
    """Whether it starts: it reaches the model, exits with 0, or is still running after a while."""
    task = archive.parent / "task" / "start"
    (task / "workspace/requirements").mkdir(parents=True)
    for name, content in {
        "workspace/requirements/requirements.yaml": (COUNTER / "requirements/requirements.yaml").read_bytes(),
        "workspace/requirements/prerequisites.md": b"",
        "prompt.md": b"Build what requirements/ describes.\n",
        "task.toml": b'[[graders]]\nkind = "file"\npath = "backend"\nexists = true\n',
    }.items():
        (task / name).write_bytes(content)
    for name in ("assets", "reference"):
        (task / "workspace/requirements" / name).mkdir()

    def has_started(result: TrialResult) -> bool:
        return bool(result.usage.calls) or result.stop in ("finished", "time_limit")

    own = {"model": ("scripted/idle",), "max_steps": 1, "time_limit": START_SECONDS, "out": archive.parent / "run"}
    first, compatible = _try(archive, str(task), settings.for_rehearsal(**_OWN, **own), progress, has_started)
    return first, compatible or has_started(first.result)


def check(archive: Path, task: str | None, settings: Settings, progress: Progress) -> Outcome:
    own = {"model": ("scripted/solve",), "time_limit": settings.time_limit or CHECK_SECONDS}
    settings = settings.for_rehearsal(**_OWN, **own)
    return _try(archive, task or str(COUNTER), settings, progress, lambda result: result.stop != "crashed")[0]


def _try(
    archive: Path, task: str, settings: Settings, progress: Progress, is_well: Callable[[TrialResult], bool]
) -> tuple[Outcome, bool]:
    """As the newest platform calls it, unless told otherwise. And whether only the older variables were lacking."""

    def once(**changes: Any) -> Outcome:
        chosen = settings.model_copy(update={"agent": (str(archive),), **changes})
        if len((selection := select([task], chosen)).tasks) > 1:
            raise InputError(f"{task} has {len(selection.tasks)} tasks. Name one of them.")
        ending = run(selection, chosen, _OneTrial(progress))
        if ending.interrupted:
            raise KeyboardInterrupt
        if not (results := ending.folder.results()):
            raise InputError(f"the trial stopped: {ending.stopped_because}.")
        return Outcome(results[0], ending.folder)

    outcome = once(arc_call=settings.arc_call or "newest")
    flags = (flag.removeprefix(WARNING) for flag in outcome.result.flags if flag.startswith(WARNING))
    outcome.warnings += [*undeclared(archive, settings, progress.preparing), *flags]
    if settings.arc_call or outcome.result.fault or is_well(outcome.result):
        return outcome, False
    again = once(arc_call="compatible", out=archive.parent / "again").result
    outcome.warnings += [_ONLY_COMPATIBLE] * (only_compatible := not again.fault and is_well(again))
    return outcome, only_compatible
