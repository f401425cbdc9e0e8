"""What tokens cost."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, NonNegativeFloat

from trialbox.core.frozen import Frozen
from trialbox.core.usage import Usage


class Rates(Frozen):
    """Dollars a million tokens."""

    input: NonNegativeFloat
    cached: NonNegativeFloat
    output: NonNegativeFloat
    cache_write: NonNegativeFloat | None = None
    """By default as `input`."""
    cache_write_hour: NonNegativeFloat | None = None
    """For what is kept for an hour. By default as `cache_write`."""
    reasoning: NonNegativeFloat | None = None
    """By default as `output`."""


class Price(Rates):
    above: dict[int, Rates] = {}
    """The rates for the whole of a call with more input tokens than this."""
    source: Literal["given", "litellm"] = "given"

    def of(self, usage: Usage, hour_writes: int = 0) -> float:
        """The cost of one call."""
        passed = [size for size in self.above if usage.input_tokens > size]
        rates = self.above[max(passed)] if passed else self
        write = rates.input if rates.cache_write is None else rates.cache_write
        amounts = (
            (usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, rates.input),
            (usage.cached_tokens, rates.cached),
            (usage.cache_write_tokens - hour_writes, write),
            (hour_writes, write if rates.cache_write_hour is None else rates.cache_write_hour),
            (usage.output_tokens - usage.reasoning_tokens, rates.output),
            (usage.reasoning_tokens, rates.output if rates.reasoning is None else rates.reasoning),
        )
        return round(sum(max(0, tokens) * rate for tokens, rate in amounts) / 1e6, 12)


def _listed(value: Any) -> Any:
    if isinstance(value, dict | Price):
        return value
    numbers = value if isinstance(value, list | tuple) else [word.strip(" $") for word in str(value).split(",")]
    if len(numbers) not in (3, 4):
        raise ValueError("must be IN,CACHED,OUT in dollars a million tokens, such as 3,0.30,15. CACHE_WRITE may follow")
    return dict(zip(("input", "cached", "output", "cache_write"), numbers, strict=False))


GivenPrice = Annotated[Price, BeforeValidator(_listed)]
