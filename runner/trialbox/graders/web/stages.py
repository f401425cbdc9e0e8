"""What the stages of grading an app share."""

from trialbox.core.sandbox import Process
from trialbox.core.web import Stage

PORT = 3000
BASE_URL = f"http://127.0.0.1:{PORT}"
CLOCK = {"TZ": "Asia/Shanghai"}
"""The platform's, which decides what day it is for app and tests."""


class StageError(Exception):
    """The message is the platform's, where it has one. The hint is ours."""

    def __init__(self, stage: Stage, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.stage: Stage = stage
        self.hint = hint


def exit_code(process: Process, seconds: float) -> int | None:
    try:
        return process.wait(seconds)
    except TimeoutError:
        return None
