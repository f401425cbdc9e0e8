"""What an ACP agent may ask of its client: permission, files and terminals, all inside its sandbox."""

import shlex
from concurrent.futures import Future
from itertools import count
from typing import Any

from pydantic import BaseModel, NonNegativeInt

from trialbox.agents.jobs import Job
from trialbox.agents.rpc import Method, MethodError
from trialbox.agents.tools import Read, Write
from trialbox.core.background import in_background
from trialbox.core.limits import MB
from trialbox.core.sandbox import Sandbox

MAX_TERMINALS = 64
Json = dict[str, Any]


class _Option(BaseModel):
    optionId: str
    kind: str


class _Permission(BaseModel):
    options: list[_Option]


class _Reading(BaseModel):
    path: str
    line: NonNegativeInt | None = None
    limit: NonNegativeInt | None = None


class _Writing(BaseModel):
    path: str
    content: str


class _Variable(BaseModel):
    name: str
    value: str


class _NewTerminal(BaseModel):
    command: str
    args: list[str] = []
    env: list[_Variable] = []
    cwd: str | None = None
    outputByteLimit: NonNegativeInt | None = None


class _Terminal(BaseModel):
    terminalId: str


def _permit(parameters: Any) -> Json:
    """The sandbox is the boundary, so all is allowed."""
    allowing = (item for item in _Permission.model_validate(parameters).options if item.kind.startswith("allow"))
    chosen = max(allowing, key=lambda option: option.kind == "allow_once", default=None)
    return {"outcome": {"outcome": "selected", "optionId": chosen.optionId} if chosen else {"outcome": "cancelled"}}


class Services:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox, self._numbers = sandbox, count(1)
        self._terminals: dict[str, tuple[Job, Future[Json], int]] = {}
        self.methods: dict[str, Method] = {
            "session/request_permission": _permit,
            "fs/read_text_file": self._read,
            "fs/write_text_file": lambda given: Write(**dict(_Writing.model_validate(given))).run(sandbox),
            "terminal/create": self._create,
            "terminal/output": self._output,
            "terminal/wait_for_exit": lambda given: self._terminal(given)[1],
            "terminal/kill": self._kill,
            "terminal/release": self._release,
        }

    def _read(self, parameters: Any) -> Json:
        asked = _Reading.model_validate(parameters)
        lines = Read(path=asked.path).run(self._sandbox)["content"].encode().splitlines(keepends=True)
        return {"content": b"".join(lines[max(1, asked.line or 1) - 1 :][: asked.limit]).decode()}

    def _create(self, parameters: Any) -> Json:
        asked = _NewTerminal.model_validate(parameters)
        if len(self._terminals) >= MAX_TERMINALS:
            raise MethodError(f"{MAX_TERMINALS} terminals are open. Release one.")
        # Agents that give no arguments put a whole command line in `command`.
        line = shlex.join([asked.command, *asked.args]) if asked.args else asked.command
        limit = min(MB, asked.outputByteLimit if asked.outputByteLimit is not None else MB)
        env = {variable.name: variable.value for variable in asked.env}
        job = Job(self._sandbox, 'cd "$1" && eval "$2"', [asked.cwd or ".", line], limit=2 * MB, env=env)
        name = str(next(self._numbers))
        self._terminals[name] = job, in_background(lambda: {"exitCode": job.wait(), "signal": None}), limit
        return {"terminalId": name}

    def _terminal(self, parameters: Any) -> tuple[Job, Future[Json], int]:
        if (name := _Terminal.model_validate(parameters).terminalId) not in self._terminals:
            raise MethodError(f"no terminal {name[:40]!r} is open")
        return self._terminals[name]

    def _output(self, parameters: Any) -> Json:
        job, ending, limit = self._terminal(parameters)
        status = {"exitStatus": ending.result()} if ending.done() else {}
        output = bytes(job.output or b"")
        last = output[max(0, len(output) - limit) :]
        return {"output": last.decode(errors="ignore"), "truncated": len(output) > limit, **status}

    def _kill(self, parameters: Any) -> Json:
        job, ending, _ = self._terminal(parameters)
        if not ending.done():
            job.kill()
        return {}

    def _release(self, parameters: Any) -> Json:
        self._kill(parameters)
        self._terminals.pop(parameters["terminalId"])[0].output = None
        return {}
