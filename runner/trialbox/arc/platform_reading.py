"""Reads runs from the platform, and bears with its outages."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from trialbox.arc.platform_api import Platform, UnsettledError
from trialbox.arc.platform_runs import Record, Run
from trialbox.core.sandbox import Say
from trialbox.report.tables import printable

TRIES, LONGEST_PAUSE, LONGEST_POLL = 6, 120, 15
Result = TypeVar("Result")
Kind = TypeVar("Kind", bound=Record)


def patiently(step: Callable[[], Result], say: Say) -> Result:
    """The step must be safe to repeat."""

    def pause(state: RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "pause", None)
        return min(LONGEST_PAUSE, 2.0 ** (state.attempt_number - 1) if asked is None else asked)

    def announce(state: RetryCallState) -> None:
        say(f"Trying again in {state.upcoming_sleep:.0f} s: {state.outcome and state.outcome.exception()}")

    retry = retry_if_exception_type(UnsettledError)
    return Retrying(retry=retry, stop=stop_after_attempt(TRIES), wait=pause, before_sleep=announce, reraise=True)(step)


def parsed(kind: type[Kind], reply: Any, wrapper: str = "run") -> Kind:
    try:
        return kind.model_validate(reply.get(wrapper, reply) if isinstance(reply, dict) else reply)
    except ValidationError as error:
        fields = ", ".join(".".join(map(str, problem["loc"])) or "all of it" for problem in error.errors())
        raise UnsettledError(f"the platform's {wrapper} is not in the known form ({fields})") from None


def read_run(platform: Platform, run_id: str) -> Run:
    return parsed(Run, platform.call("GET", f"/runs/{run_id}"))


def wait_for(platform: Platform, run: Run, say: Say) -> Run:
    pause, said = 1.0, ""
    while not run.is_over:
        if said != run.state:
            say(printable(f"Run {run.id}: {(said := run.state)}"))
        time.sleep(pause)
        pause = min(LONGEST_POLL, pause * 1.5)
        run = patiently(lambda: read_run(platform, run.id), say)  # noqa: B023
    return run
