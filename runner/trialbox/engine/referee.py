"""Stops an agent at its deadline, or sooner when told to. The first reason stands."""

import threading
from collections.abc import Callable
from contextlib import suppress

from trialbox.core.errors import FaultError
from trialbox.core.results import Stop
from trialbox.core.sandbox import Sandbox


class Referee:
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
