"""A command that the runner starts in the sandbox on an agent's behalf."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from trialbox.agents.rpc import MethodError
from trialbox.core.capture import Capture
from trialbox.core.errors import RefusedError, whole
from trialbox.core.sandbox import Command, Sandbox


class Job:
    """Its first line of output is its process id, printed before anything of the agent's has run."""

    def __init__(
        self,
        sandbox: Sandbox,
        script: str,
        arguments: Sequence[str] = (),
        stdin: bytes = b"",
        limit: int = 1 << 16,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.output: Capture | None = Capture(limit)
        self._sandbox, self._pid, self._known = sandbox, b"", threading.Event()
        words = [*arguments, *(env or {}), *(env or {}).values()]
        if any("\0" in word or word != whole(word) or len(word) > 1 << 17 for word in words):
            raise MethodError("an argument is too long, or holds a NUL or half a character")
        if len(words) > 1000 or sum(map(len, words)) > 1 << 20 or any(not name or "=" in name for name in env or {}):
            raise MethodError("the arguments or variables are too many, or a variable's name is not one")
        try:
            argv = ["bash", "-c", f"echo $$; exec 2>&1; {script}", "bash", *arguments]
            self._process = sandbox.spawn(Command(argv, env or {}, self._take))
        except RefusedError as error:
            raise MethodError(str(error)) from None
        self._process.write(stdin)
        self._process.close_stdin()
        self.wait = self._process.wait

    def _take(self, data: bytes) -> None:
        if not self._known.is_set():
            pid, newline, data = data.partition(b"\n")
            self._pid = (self._pid + pid)[:20]
            if newline:
                self._known.set()
        if self.output:
            self.output(data)

    def kill(self) -> None:
        """With all that it started, but for what has left its process group."""
        if self._known.wait(5) and self._pid.isdigit():
            with suppress(RefusedError, TimeoutError):
                killer = self._sandbox.spawn(Command(["bash", "-c", 'kill -9 -- "-$0"', self._pid.decode()]))
                killer.close_stdin()
                killer.wait(5)
                self._process.wait(5)

    def finish(self, seconds: float) -> tuple[int | None, Capture]:
        """The exit code, or None if it had to be killed, and the output, which it then holds no longer."""
        try:
            code = self._process.wait(seconds)
        except TimeoutError:
            code = None
            self.kill()
        output, self.output = self.output, None
        return code, output or Capture(0)
