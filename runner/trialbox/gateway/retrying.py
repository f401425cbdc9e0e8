"""Errors that may pass are retried until the reply begins, so that no agent is scored on its own retry policy."""

import re
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception

from trialbox.gateway.reply import Reply, UpstreamError

ATTEMPTS, ATTEMPTS_WHEN_BUSY, LONGEST_PAUSE = 4, 8, 120.0
"""Eight span a minute, over which most rate limits are counted."""


def asked_pause(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds that an error asks for, in any provider's way."""
    with suppress(ValueError):
        return float(headers.get("retry-after-ms", "")) / 1000
    with suppress(ValueError):
        return float(headers.get("retry-after", ""))
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    return float(delay[1]) if (delay := re.search(r'"retryDelay":\s*"(\d+(\.\d+)?)s"', body)) else None


def _error(state: RetryCallState) -> UpstreamError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, UpstreamError)
    return error


def _pause(state: RetryCallState) -> float:
    asked = _error(state).retry_after
    return 0.25 * 2.0**state.attempt_number if asked is None else min(LONGEST_PAUSE, max(0.0, asked))


async def retrying(call: Callable[[], Awaitable[Reply]], on_retry: Callable[[UpstreamError, float], None]) -> Reply:
    policy = AsyncRetrying(
        retry=retry_if_exception(lambda error: isinstance(error, UpstreamError) and error.may_pass),
        stop=lambda state: (
            state.attempt_number >= (ATTEMPTS_WHEN_BUSY if _error(state).status in (429, 529) else ATTEMPTS)
        ),
        wait=_pause,
        before_sleep=lambda state: on_retry(_error(state), state.upcoming_sleep),
        reraise=True,
    )
    return await policy(call)
