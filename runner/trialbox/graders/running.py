"""Runs untrusted code for a grader. Whatever that code does to its sandbox is a failed grade, never a fault."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from trialbox.core.capture import Capture
from trialbox.core.errors import OutOfMemoryError, RefusedError
from trialbox.core.grading import Evidence
from trialbox.core.sandbox import Command, Sandbox, Sink
from trialbox.core.tree import Tree


class UngradableError(Exception):
    """The submission could not be run at all. The message is the reason of its failed grade."""


@contextmanager
def sandbox_with(evidence: Evidence, tree: Tree) -> Iterator[Sandbox]:
    """A fresh sandbox whose workspace is the tree."""
    with evidence.sandbox() as sandbox:
        try:
            try:
                sandbox.put(sandbox.places.workspace, tree)
            except RefusedError as error:
                raise UngradableError(f"the files do not fit the grader's workspace: {error}") from None
            yield sandbox
        except OutOfMemoryError:
            raise UngradableError("it ran out of memory") from None


class Head(Capture):
    """It keeps only the first bytes, and its text does not say if more came."""

    def __init__(self, limit: int, onward: Sink = lambda _: None) -> None:
        super().__init__(limit, onward, head=limit)

    @property
    def text(self) -> str:
        return self.head.decode(errors="replace")


@dataclass(frozen=True)
class Ended:
    exit_code: int | None
    cut_short: str
    """Which limit ended it, as in "did not end within 5 s". Empty if none did."""


def run_to_end(
    sandbox: Sandbox,
    argv: Sequence[str],
    seconds: float,
    stdout: Sink,
    stderr: Sink,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> Ended:
    """Every process in the sandbox is dead when this returns."""
    process = sandbox.spawn(Command(argv, env or {}, stdout, stderr))
    process.write(stdin)
    process.close_stdin()
    try:
        ended = Ended(process.wait(seconds), "")
    except TimeoutError:
        ended = Ended(None, f"did not end within {seconds:g} s")
    sandbox.kill()
    return Ended(ended.exit_code, limit_reached(sandbox).removeprefix("it ") or ended.cut_short)


def limit_reached(sandbox: Sandbox) -> str:
    return f"it reached the {sandbox.exceeded.replace('_', ' ')}" if sandbox.exceeded else ""
