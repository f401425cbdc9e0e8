"""Carries out a check's steps, from outside the program's sandbox."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

from trialbox.core.grading import Evidence
from trialbox.core.pack import Checks, Program
from trialbox.core.pack_steps import Step
from trialbox.core.sandbox import Sandbox
from trialbox.graders.pack.patterns import Matcher, Message, shown
from trialbox.graders.pack.peers import Connection, Peer, Running
from trialbox.graders.pack.requesting import checked_reply
from trialbox.graders.pack.scripting import run_script
from trialbox.graders.pack.variables import Variables, text_of
from trialbox.graders.ports import listening_ports
from trialbox.graders.reading import as_text, pointed_at
from trialbox.graders.running import limit_reached
from trialbox.graders.verdict import UnmetError, quoted

_QUIET = 0.3


class OutOfTimeError(UnmetError):
    """The steps as a whole took too long."""


class Scenario:
    """The steps have passed `linting`, so every name in them is known."""

    def __init__(self, evidence: Evidence, pack: Checks, sandbox: Sandbox) -> None:
        self._evidence, self._pack, self._sandbox = evidence, pack, sandbox
        self._peers: dict[str, Peer] = {}
        self._variables = Variables()
        self._matcher = Matcher(self._variables)
        self._deadline = self._until = self._patience = 0.0
        self._turn = 0

    def play(self, steps: Sequence[Step], seconds: float, patience: float, label: str = "step") -> None:
        """`seconds` are for all, and `patience` is for a step with no timeout of its own."""
        self._deadline, self._patience = time.monotonic() + seconds, patience
        try:
            self._each(steps, label)
        except UnmetError as error:
            if not self._sandbox.exceeded:
                raise type(error)(f"{error}{self._crashes(str(error))}") from None
        if self._sandbox.exceeded:
            raise UnmetError(limit_reached(self._sandbox))

    def log_errors(self) -> None:
        for name, peer in self._programs().items():
            if peer.stderr.size:
                self._evidence.log(f"stderr of {name}:\n{peer.stderr}\n".encode())

    def _programs(self) -> dict[str, Running]:
        return {name: peer for name, peer in self._peers.items() if isinstance(peer, Running)}

    def _crashes(self, told: str) -> str:
        crashed = (item for item in self._programs().items() if item[1].has_crashed() and "exited with" not in told)
        return next((f"; as for {name}, {peer.ending()}{peer.last_words()}" for name, peer in crashed), "")

    def _each(self, steps: Sequence[Step], label: str) -> None:
        for number, step in enumerate(steps, 1):
            if step.use:
                self._each(self._pack.sequences[step.use], f"{label} {number}, {step.use} step")
            elif step.repeat:
                outer = self._turn
                for turn in range(1, step.repeat + 1):
                    self._variables["i"] = self._turn = turn
                    self._each(step.steps or (), f"{label} {number}, turn {turn}, step")
                self._variables["i"] = self._turn = outer
            else:
                self._one(step, f"{label} {number}")

    def _one(self, step: Step, label: str) -> None:
        action, now = step.action, time.monotonic()
        own = step.timeout or {"never": _QUIET, "sleep": step.sleep, "script": math.inf}.get(action)
        self._until = min(self._deadline, now + (own or self._patience))
        try:
            try:
                if now >= self._deadline:
                    raise TimeoutError
                getattr(self, f"_{action}")(step)
            except TimeoutError as error:
                late = f"{str(error) or 'it did not end'} within {max(0, self._until - now):.3g} s"
                if self._until < self._deadline:
                    raise UnmetError(late + self._context(step)) from None
                raise OutOfTimeError(f"the check's time ran out: {late}{self._context(step)}") from None
        except UnmetError as error:
            what = step.http or " ".join(filter(None, (action, step.name or step.start or step.script)))
            raise type(error)(f"{label} ({what[:80]}{f' on {step.on}' * bool(step.on)}): {error}") from None

    def _context(self, step: Step) -> str:
        name = step.name or step.start or step.on or next(iter(self._peers), "")
        peer = self._peers.get(name) if step.action in ("start", "expect", "find", "exit") else None
        return peer.inbox.leftovers() + peer.last_words() if peer else ""

    def _left(self) -> float:
        return max(0, self._until - time.monotonic())

    def _peer(self, step: Step) -> Peer:
        return self._peers[step.on] if step.on else next(iter(self._peers.values()))

    def _port(self, name: str | None) -> int:
        programs = self._programs()
        return next((peer.port for key, peer in programs.items() if peer.port and name in (key, None)), 0)

    def _await(self, peer: Peer, is_wanted: Callable[[Message], object], wanted: str, drops: bool = False) -> Message:
        if line := peer.inbox.take(is_wanted, self._until, drops):
            return line
        if peer.inbox.has_ended:
            raise UnmetError(f"{peer.ending()} before a line {wanted} came{peer.inbox.leftovers()}{peer.last_words()}")
        raise TimeoutError(f"no line {wanted} came")

    def _capture(self, step: Step, message: Message) -> None:
        for name, pointer in (step.capture or {}).items():
            self._variables[name] = pointed_at(quoted(message.text), message.value, pointer)

    def _start(self, step: Step) -> None:
        program = self._pack.programs[str(step.start)]
        command = f"{program.command.rstrip()} {step.args or ''}"
        self._peers[str(step.name or step.start)] = peer = Running(
            self._sandbox, command, self._variables.environment()
        )
        peer.port = self._announced(peer, program) or program.port
        while program.port and program.port not in listening_ports(self._sandbox):
            if peer.inbox.has_ended:
                raise UnmetError(f"{peer.ending()} before it opened port {program.port}{peer.last_words()}")
            if not self._left():
                raise TimeoutError(f"it did not open port {program.port}")
            time.sleep(0.02)
        if peer.port:
            self._variables["port"] = peer.port

    def _announced(self, peer: Running, program: Program) -> int | None:
        def search(line: Message) -> Any:
            return self._matcher.searcher.search(str(program.announce), line.text)

        if not program.announce:
            return None
        if not (groups := search(self._await(peer, search, f"like {program.announce!r}", drops=True)).groups()):
            return None
        port = int(text) if (text := groups[0] or "").isdecimal() and len(text) < 6 else 0
        if not 1024 <= port < 1 << 16 or port == self._sandbox.places.proxy_port:
            raise UnmetError(f"it announced {quoted(text)}, which is no port that it can have")
        return port

    def _connect(self, step: Step) -> None:
        self._peers[str(step.name)] = Connection(self._sandbox.connect(self._port(step.connect)))

    def _send(self, step: Step) -> None:
        self._peer(step).write(f"{text_of(self._variables.filled(step.send))}\n".encode())

    def _matching(self, pattern: Any) -> Callable[[Message], bool]:
        return lambda line: pattern is None or not self._matcher.of_message(pattern, line)

    def _like(self, pattern: Any) -> str:
        return f"like {shown(self._variables.filled(pattern))}"

    def _expect(self, step: Step) -> None:
        line = self._await(self._peer(step), self._matching(step.where), self._like(step.where or step.expect))
        if wrong := self._matcher.of_message(step.expect, line):
            raise UnmetError(f"{wrong}, in {quoted(line.text, 200)}" if wrong.place else str(wrong))
        self._capture(step, line)

    def _find(self, step: Step) -> None:
        self._capture(step, self._await(self._peer(step), self._matching(step.find), self._like(step.find)))

    def _never(self, step: Step) -> None:
        peer = self._peer(step)
        if line := peer.inbox.take(self._matching(step.never), self._until):
            raise UnmetError(f"it must write no line {self._like(step.never)}, and wrote {quoted(line.text, 200)}")
        if peer.has_crashed():
            raise UnmetError(peer.ending() + peer.last_words())
        self._require_time()

    def _close(self, step: Step) -> None:
        self._peers[str(step.close)].close()

    def _exit(self, step: Step) -> None:
        peer = self._peer(step)
        assert isinstance(peer, Running)
        if peer.process.wait(self._left()) != step.exit:
            raise UnmetError(f"{peer.ending()}, expected {step.exit}{peer.last_words()}")
        peer.may_have_ended = True
        stderr = Message(as_text(bytes(peer.stderr)))
        if step.stderr is not None and (wrong := self._matcher.of_message(step.stderr, stderr)):
            raise UnmetError(f"on stderr, {wrong}")

    def _kill(self, _step: Step) -> None:
        self._sandbox.kill()
        for peer in self._programs().values():
            peer.may_have_ended = True

    def _http(self, step: Step) -> None:
        port = self._port(step.on)
        reply = checked_reply(self._sandbox.connect(port), port, step, self._variables, self._matcher, self._left())
        self._capture(step, reply)

    def _script(self, step: Step) -> None:
        env = self._variables.environment()
        run_script(self._evidence, self._sandbox, self._port(step.on), str(step.script), env, self._left())

    def _sleep(self, _step: Step) -> None:
        time.sleep(self._left())
        self._require_time()

    def _require_time(self) -> None:
        """A wait that was cut short shows nothing."""
        if time.monotonic() >= self._deadline:
            raise TimeoutError
