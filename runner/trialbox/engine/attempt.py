"""The first half of a trial: the agent in its sandbox."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from trialbox import registry
from trialbox.agents.launch import Invocation
from trialbox.core.agent import Driver, Launch
from trialbox.core.errors import FaultError, OutOfMemoryError, SandboxDiedError
from trialbox.core.limits import MB
from trialbox.core.results import Stop
from trialbox.core.sandbox import Sandbox, SandboxSpec
from trialbox.core.task import Task
from trialbox.core.tree import Tree, overlay
from trialbox.core.usage import Usage
from trialbox.engine.worker import TrialSpec, Worker
from trialbox.store.folder import CALLS
from trialbox.store.logs import CappedLog

if TYPE_CHECKING:
    from trialbox.gateway.server import TrialAccess


@dataclass
class Attempt:
    """Filled in as it goes, so that a fault keeps what is known by then, such as the tokens spent."""

    stop: Stop = "fault"
    exit_code: int | None = None
    seconds: float | None = None
    usage: Usage = field(default_factory=Usage)
    flags: list[str] = field(default_factory=list)
    provider_fault: FaultError | None = None


class _Referee:
    """Stops the agent at its deadline, or sooner when told to. The first reason stands."""

    def __init__(self) -> None:
        self._reasons: list[Stop] = []
        self._woken, self._over = threading.Event(), threading.Event()

    def halt(self, stop: Stop) -> Stop:
        self._reasons.append(stop)
        self._woken.set()
        return self._reasons[0]

    def dismiss(self) -> None:
        self._over.set()
        self.halt("fault")

    def watch(self, seconds: float, sandbox: Sandbox, revoke: Callable[[], None]) -> None:
        if not self._woken.wait(min(seconds, threading.TIMEOUT_MAX)):
            self.halt("time_limit")
        revoke()
        with suppress(FaultError):  # The trial's own thread meets the same fault.
            while not self._over.is_set():  # Again and again, since the agent may have been about to start.
                sandbox.kill()
                self._over.wait(0.01)


def run_agent(spec: TrialSpec, worker: Worker, task: Task, folder: Path, attempt: Attempt) -> Tree:
    """The final workspace, taken after the agent's last process has died."""
    referee, access = _Referee(), None
    with ExitStack() as stack:

        def log(name: str) -> CappedLog:
            return stack.enter_context(CappedLog(folder / name, int(spec.limits.log_mb * MB)))

        if spec.route and worker.models:
            at_limit = partial(referee.halt, "step_limit")
            access = worker.models.lease(spec.route, task, spec.limits.steps, at_limit, log(CALLS).write)
            stack.callback(_settle, access, spec, attempt)
        logs = {name: log(name) for name in ("stdout.log", "stderr.log")}
        dial, token = (access.dial, access.token) if access else (None, None)
        sandbox = stack.enter_context(worker.backend.open(SandboxSpec(spec.root, spec.limits, dial)))
        places = sandbox.places
        invocation = Invocation(spec.agent.manifest, worker.machine, places, spec.route.name if spec.route else None)
        solution = task.solution if spec.agent.is_oracle else None
        sandbox.put(places.workspace, overlay(task.workspace, solution) if solution else task.workspace)
        sandbox.put(places.home, invocation.home())
        env = invocation.env(worker.variables, token)
        launch = Launch(invocation.argv, env, task.prompt.encode(), *(log.write for log in logs.values()))
        try:
            _drive(spec, sandbox, launch, referee, access.revoke if access else lambda: None, attempt)
            snapshot = sandbox.get(places.workspace, task.workspace)
        except OutOfMemoryError:
            attempt.stop = "memory_limit"
            attempt.flags.append("the workspace was lost when the sandbox ran out of memory")
            return task.workspace
        except SandboxDiedError:
            attempt.stop = "sandbox_died"
            raise
    attempt.flags += [f"{name} reached its limit, and has lost its middle" for name, log in logs.items() if log.dropped]
    attempt.flags += [f"left out: {note}" for note in snapshot.left_out]
    return snapshot.tree


def _drive(
    spec: TrialSpec, sandbox: Sandbox, launch: Launch, referee: _Referee, revoke: Callable[[], None], attempt: Attempt
) -> None:
    drive: Driver = registry.load("protocols", spec.agent.manifest.protocol)
    watcher = threading.Thread(target=referee.watch, args=(spec.limits.seconds, sandbox, revoke), daemon=True)
    started = time.monotonic()
    watcher.start()
    try:
        attempt.exit_code = drive(sandbox, launch)
        attempt.stop = referee.halt(sandbox.exceeded or ("crashed" if attempt.exit_code else "finished"))
    finally:
        attempt.seconds = round(time.monotonic() - started, 3)
        referee.dismiss()
        watcher.join()
    sandbox.kill()


def _settle(access: "TrialAccess", spec: TrialSpec, attempt: Attempt) -> None:
    account = access.settle()
    attempt.usage = account.usage
    attempt.flags += account.flags
    if account.outage:
        attempt.provider_fault = FaultError("provider", account.outage, account.may_pass)
    elif account.refusal and spec.agent.shipped:  # Its requests are known to be sound, and no model shaped them.
        message = f"the server accepts none of this agent's requests: {account.refusal}"
        attempt.provider_fault = FaultError("provider", message)
