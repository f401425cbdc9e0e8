"""A trial's description, and what a machine needs in order to run one."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from trialbox.core.agent import Agent
from trialbox.core.frozen import Frozen
from trialbox.core.grading import Grade
from trialbox.core.limits import Limits
from trialbox.core.model import Route
from trialbox.core.once import Once
from trialbox.core.results import Network, Slot
from trialbox.core.sandbox import Backend, Root
from trialbox.core.task import Task, TaskRef
from trialbox.store.folder import RunFolder

if TYPE_CHECKING:
    from trialbox.engine.models import Models


class TrialSpec(Frozen):
    """Plain JSON, with no key in it."""

    slot: Slot
    task: TaskRef
    agent: Agent
    route: Route | None
    limits: Limits
    network: Network
    root: Root
    grading_root: Root
    retries: int


@dataclass
class Worker:
    backend: Backend
    machine: str
    folder: RunFolder
    tasks: Mapping[str, Task]
    variables: Mapping[str, str] = field(repr=False)
    models: "Models | None"
    references: Once[tuple[Grade, ...]] = field(default_factory=Once)
    stopping: threading.Event = field(default_factory=threading.Event)

    def stop(self) -> None:
        """End the trials in progress. They record nothing."""
        self.stopping.set()
        if self.models:
            self.models.gateway.interrupt()
        self.backend.close()
