"""Limits on what model calls may use, which hold when the calls come at once.

What a call uses is known only when it ends. So each holds the most that it can use, and the next waits if that could
reach the limit. A limit is then passed by one call at most.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext

from trialbox.core.limits import Limits
from trialbox.core.price import Price
from trialbox.core.results import Stop
from trialbox.core.usage import Usage

TEMPLATE_TOKENS, LONGEST_REPLY = 2048, 128_000


class Allowance:
    def __init__(self, stop: Stop, limit: float, unit: str, measure: Callable[[Usage], float], spent: float) -> None:
        self.stop, self.limit, self._unit, self._measure = stop, limit, unit, measure
        self.spent, self._largest = spent, 0.0
        self._held: list[float] = []
        self._changed = asyncio.Event()

    def __str__(self) -> str:
        return f"the limit of {self.limit:,.12g} {self._unit}"

    @property
    def is_spent(self) -> bool:
        return round(self.spent, 12) >= self.limit

    @property
    def has_room(self) -> bool:
        return round(self.spent + sum(self._held), 12) < self.limit

    def share(self, most: Usage) -> float:
        return max(self._measure(most), self._largest)

    def hold(self, most: Usage) -> float:
        self._held.append(self.share(most))
        return self._held[-1]

    def release(self, held: float, used: Usage) -> None:
        self._held.remove(held)
        self.spent += self._measure(used)
        self._largest = max(self._largest, self._measure(used))
        self._changed.set()
        self._changed = asyncio.Event()

    async def change(self) -> None:
        await self._changed.wait()

    def consent(self, most: Usage) -> AbstractAsyncContextManager[None]:
        """Is entered for each call. One that is kept on another machine asks there, and may raise LimitReachedError."""
        return nullcontext()


def _cost(usage: Usage) -> float:
    return usage.cost_usd or 0.0


class Budget(Allowance):
    """A whole run's. Holding the most that a call can cost would make trials wait for each other too soon."""

    def __init__(self, dollars: float, spent: float) -> None:
        super().__init__("budget_limit", dollars, "dollars for the run", _cost, spent)

    def share(self, most: Usage) -> float:
        return self._largest or min(super().share(most), self.limit / 64)

    @property
    def dearest(self) -> float:
        """Of the calls so far."""
        return self._largest

    def charge(self, dollars: float, dearest: float = 0.0) -> None:
        """For calls that went through other gateways."""
        self.spent += max(0.0, dollars)
        self._largest = max(self._largest, dearest)


def allowances_of(limits: Limits, used: Usage) -> list[Allowance]:
    kinds: tuple[tuple[Stop, float | None, str, Callable[[Usage], float]], ...] = (
        ("step_limit", limits.steps, "model calls", lambda usage: usage.calls),
        ("cost_limit", limits.cost_usd, "dollars", _cost),
        ("token_limit", limits.tokens, "tokens", lambda usage: usage.tokens),
    )
    return [Allowance(stop, limit, unit, measure, measure(used)) for stop, limit, unit, measure in kinds if limit]


def most_of(request_bytes: int, output_limit: int, price: Price | None) -> Usage:
    """No token is shorter than a byte."""
    most = Usage(calls=1, input_tokens=request_bytes + TEMPLATE_TOKENS, output_tokens=output_limit or LONGEST_REPLY)
    return most.model_copy(update={"cost_usd": price.of(most)}) if price else most


class LimitReachedError(Exception):
    def __init__(self, allowance: Allowance) -> None:
        super().__init__(f"{allowance} has been reached")
        self.stop = allowance.stop


@asynccontextmanager
async def within(allowances: Sequence[Allowance], most: Usage, used: Callable[[], Usage]) -> AsyncIterator[None]:
    while full := [allowance for allowance in allowances if not allowance.has_room]:
        if spent := next((allowance for allowance in full if allowance.is_spent), None):
            raise LimitReachedError(spent)
        await full[0].change()
    holds = [(allowance, allowance.hold(most)) for allowance in allowances]
    try:
        async with AsyncExitStack() as stack:
            for allowance in allowances:
                await stack.enter_async_context(allowance.consent(most))
            yield
    finally:
        for allowance, held in holds:
            allowance.release(held, used())
