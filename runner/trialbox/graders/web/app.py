"""Installs, builds and starts an app with ARC-Bench's commands, in a sandbox that holds nothing of the tests."""

import re
from collections.abc import Callable, Sequence
from subprocess import CalledProcessError

from trialbox.core.errors import RefusedError
from trialbox.core.sandbox import Command, Process, Sandbox, Sink
from trialbox.core.tree import FOLDER, Tree
from trialbox.core.web import WARNING, Stage
from trialbox.graders.reading import resolve
from trialbox.graders.running import limit_reached
from trialbox.graders.web.stages import BASE_URL, CLOCK, PORT, StageError, exit_code

DEPLOY, PARTS = "deploy.sh", ("frontend", "backend")
_INSTALL = ["npm", "install", "--include=optional", "--no-audit", "--no-fund"]
_STEPS: Sequence[tuple[Stage, str, list[str]]] = (
    ("frontend-install", "frontend", _INSTALL),
    ("frontend-build", "frontend", ["npm", "run", "build"]),
    ("backend-install", "backend", _INSTALL),
)
_SERVER = {"HOST": "0.0.0.0", "PORT": str(PORT), "ARCBENCH_WEB_BASE_URL": BASE_URL}
_LACKS = re.compile(r"^trialbox: the offline npm cache lacks (.{1,200})$", re.MULTILINE)
_UNLOCKED = re.compile(r"^trialbox: (the lock file was set aside.{1,200})$", re.MULTILINE)
_KEPT = 1 << 16


def deploys_itself(tree: Tree) -> bool:
    return tree.get(resolve(tree, DEPLOY) or "", FOLDER).kind == "file"


def deliverable(submission: Tree) -> Tree:
    if deploys_itself(submission):
        return submission
    homes = {part: resolve(submission, part) for part in PARTS}
    if missing := [f"{part}/" for part, home in homes.items() if home != "" and home not in submission]:
        message = "web template is incomplete: expected frontend/ and backend/ directories"
        raise StageError("deliverable", message, f"there is no {' and no '.join(missing)}")
    deleted = tuple(f"{home}/node_modules/".lstrip("/") for home in homes.values())
    return {path: entry for path, entry in submission.items() if not f"{path}/".startswith(deleted)}


class App:
    def __init__(self, sandbox: Sandbox, log: Callable[[Stage], Sink], flags: list[str]) -> None:
        self.sandbox, self._log, self._flags = sandbox, log, flags
        self._tail = b""

    def start(self, tree: Tree, seconds: float) -> Process:
        """`seconds` is for each install and for the build."""
        if deploys_itself(tree):
            return self._spawn("start", ".", ["bash", DEPLOY], _SERVER)
        for stage, folder, argv in _STEPS:
            code = exit_code(self._spawn(stage, folder, argv, {}), seconds)
            if code is None:
                raise StageError(stage, f"Command '{argv}' did not end within {seconds:g} seconds")
            if code:
                raise StageError(stage, str(CalledProcessError(code, argv)), self.trouble())
            self.note_lock_files()
        return self._spawn("start", "backend", ["npm", "run", "start"], _SERVER)

    def _spawn(self, stage: Stage, folder: str, argv: list[str], env: dict[str, str]) -> Process:
        log, self._tail = self._log(stage), b""

        def take(data: bytes) -> None:
            log(data)
            self._tail = (self._tail + data)[-_KEPT:]

        try:
            command = Command(["sh", "-c", 'cd "./$0" && exec "$@"', folder, *argv], CLOCK | env, take, take)
            process = self.sandbox.spawn(command)
        except RefusedError as error:  # What an earlier stage left running may have used everything up.
            raise StageError(stage, f"Command '{argv}' could not start: {error}") from None
        process.close_stdin()
        return process

    def note_lock_files(self) -> None:
        self._flags += [WARNING + note for note in _UNLOCKED.findall(self._tail.decode(errors="replace"))[:1]]

    def trouble(self) -> str:
        """Why the last command failed, where that is this sandbox's doing and the platform might differ."""
        for package in _LACKS.findall(self._tail.decode(errors="replace"))[:1]:
            self._flags.append(f"{WARNING}the platform would have downloaded {package}, so its score may be higher")
            return f"the offline npm cache lacks {package}. Add it to web_packages in the task's [environment]"
        return limit_reached(self.sandbox)
