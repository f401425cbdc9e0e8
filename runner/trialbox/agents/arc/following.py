"""Shows an adapter's own account of its progress. None of it has a part in the score."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from trialbox.agents.launch import runtime_marks
from trialbox.core.agent import Launch
from trialbox.core.errors import FaultError
from trialbox.core.requirements import Node
from trialbox.core.sandbox import Command, Sandbox

_DONE = ("IMPLEMENTED", "PASSED", "CONVERGED")
_STATES = {"design running": "DESIGNING", "design completed": "DESIGNED", "test passed": "PASSED"}
_STATES |= {"implement running": "IMPLEMENTING", "implement completed": "IMPLEMENTED"}
_LONGEST = 1 << 13


class Follower:
    """Takes what the watcher prints, which the adapter can forge."""

    def __init__(self, launch: Launch, root: Node, port: int) -> None:
        self._launch, self._port, self._rest = launch, port, b""
        self._states = dict.fromkeys((leaf.id for leaf in root.leaves()), "")

    def __call__(self, data: bytes) -> None:
        *lines, rest = (self._rest + data).split(b"\n")
        self._rest = rest[:_LONGEST]
        for line in lines:
            with suppress(ValueError, TypeError, RecursionError):
                self._take(*map(str, json.loads(line[:_LONGEST])))

    def _take(self, kind: str, subject: str, detail: str, message: str = "") -> None:
        if kind == "port" and self._port:
            self._launch.flag(
                f"warning: the adapter served on port {self._port}, the grading port. A server that is left there "
                "keeps the platform from starting the app. Test on another port"
            )
        elif kind == "state" and self._states.get(subject, detail) != detail:
            self._states[subject] = detail
            self._say(f"{subject} is {detail.lower()}")
        elif kind == "step":
            if subject in self._states:
                self._states[subject] = _STATES.get(detail, "FAILED")
            self._take("event", f"{subject} {detail}", message)
        elif kind == "event":
            self._say(": ".join(filter(None, (subject, detail))))

    def _say(self, text: str) -> None:
        done = sum(state.upper() in _DONE for state in self._states.values())
        self._launch.progress(f"{done} of {len(self._states)} done, {' '.join(text.split())}")


@contextmanager
def following(sandbox: Sandbox, launch: Launch, root: Node, port: int) -> Iterator[None]:
    source = Path(__file__).with_name("watcher.py").read_text()
    argv = [runtime_marks(sandbox.places.agent)["python"], "-I", "-S", "-c", source, str(port)]
    watcher = sandbox.spawn(Command(argv, stdout=Follower(launch, root, port)))
    yield
    watcher.close_stdin()
    with suppress(TimeoutError, FaultError):  # The adapter may have stopped it.
        watcher.wait(1)
