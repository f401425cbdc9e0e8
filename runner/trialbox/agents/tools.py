"""The tools that the runner carries out for an agent. Each runs inside the sandbox, with the agent's own rights."""

from typing import Annotated, Any

from pydantic import Field

from trialbox.agents.jobs import Job
from trialbox.agents.rpc import MethodError
from trialbox.core.frozen import Frozen
from trialbox.core.limits import MB
from trialbox.core.reference import OWN_TOOLS
from trialbox.core.sandbox import Sandbox

MAX_FILE, FILE_SECONDS = 4 * MB, 30
Path = Annotated[str, Field(min_length=1, description="Absolute, or relative to the workspace")]


def _output(sandbox: Sandbox, script: str, path: str, stdin: bytes = b"") -> bytes:
    path = path if path.startswith("/") else f"./{path}"
    code, output = Job(sandbox, script, [path], stdin, MAX_FILE).finish(FILE_SECONDS)
    if output.dropped:
        raise MethodError(f"{path} has more than {MAX_FILE // MB} MB. Use the shell.")
    if code != 0:
        raise MethodError(str(output).strip()[:1000] or f"{path} did not answer within {FILE_SECONDS} s")
    return bytes(output)


def _content(sandbox: Sandbox, path: str) -> bytes:
    return _output(sandbox, f'head -c {MAX_FILE + 1} "$1"', path)


def _store(sandbox: Sandbox, path: str, content: bytes) -> None:
    _output(sandbox, 'mkdir -p "${1%/*}/" && cat >"$1"', path, content)


class Tool(Frozen):
    def run(self, sandbox: Sandbox) -> dict[str, Any]:
        raise NotImplementedError


class Read(Tool):
    """Read a text file."""

    path: Path

    def run(self, sandbox: Sandbox) -> dict[str, Any]:
        return {"content": _content(sandbox, self.path).decode(errors="replace")}


class Write(Tool):
    """Create or replace a text file, and the folders on its way."""

    path: Path
    content: str

    def run(self, sandbox: Sandbox) -> dict[str, Any]:
        _store(sandbox, self.path, self.content.encode(errors="replace"))
        return {}


class Edit(Tool):
    """Replace text that occurs exactly once in a file."""

    path: Path
    old: Annotated[str, Field(min_length=1)]
    new: str

    def run(self, sandbox: Sandbox) -> dict[str, Any]:
        content, old = _content(sandbox, self.path), self.old.encode(errors="replace")
        if (found := content.count(old)) != 1:
            raise MethodError(f"`old` occurs {found} times in {self.path}, and must occur once")
        _store(sandbox, self.path, content.replace(old, self.new.encode(errors="replace")))
        return {}


class List(Tool):
    """List a folder. The names of folders end in a slash."""

    path: Path = "."

    def run(self, sandbox: Sandbox) -> dict[str, Any]:
        script = r"""cd "$1" && shopt -s dotglob nullglob && for n in *; do
            [ -d "$n" ] && n=$n/; printf '%s\0' "$n"; done"""
        return {"entries": sorted(_output(sandbox, script, self.path).decode(errors="replace").split("\0")[:-1])}


class Shell(Tool):
    """Run a bash command in the workspace, and return its exit code and output."""

    command: str
    timeout: Annotated[float, Field(gt=0, le=86400, description="Seconds")] = 120

    def run(self, sandbox: Sandbox) -> dict[str, Any]:
        job = Job(sandbox, 'eval "$(cat)" </dev/null', stdin=self.command.encode(errors="replace"))
        code, output = job.finish(self.timeout)
        return {"exit_code": code, "output": str(output), "timed_out": code is None}


TOOLS: dict[str, type[Tool]] = dict(zip(OWN_TOOLS, (Read, Write, Edit, List, Shell), strict=True))
