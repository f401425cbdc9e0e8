"""What a run's grading has at hand, and the terms that it keeps to."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from trialbox import registry
from trialbox.core.frozen import Frozen
from trialbox.core.grading import Grader
from trialbox.core.limits import Limits
from trialbox.core.once import Once
from trialbox.core.results import Network
from trialbox.core.sandbox import Backend, Isolation, Root
from trialbox.core.task import Task

if TYPE_CHECKING:
    from trialbox.engine.checking import Knowledge
    from trialbox.engine.judges import Judges


class Terms(Frozen):
    """Those under which a task is graded."""

    root: Root
    limits: Limits
    network: Network


@dataclass
class Bench:
    """What all the grading of a run shares."""

    backend: Backend
    isolation: Isolation
    cache_dir: Path
    logs_of: Callable[[str], Path]
    """The folder for the logs of a task's own checks."""
    judges: "Judges | None"
    known: "Once[Knowledge]" = field(default_factory=lambda: Once(newest=64))
    """A task's trials come together, and all that was learnt of it earlier is in the cache on disk."""
    broken: dict[str, str] = field(default_factory=dict)
    """The fault of each task that was found to have one."""
    stopping: threading.Event = field(default_factory=threading.Event)

    def stop(self) -> None:
        self.stopping.set()
        if self.judges:
            self.judges.gateway.interrupt()
        self.backend.close()


def graders_of(task: Task) -> list[Grader]:
    return [registry.load("graders", table["kind"]).model_validate(table) for table in task.graders]
