"""What model calls used."""

from trialbox.core.frozen import Frozen


class Usage(Frozen):
    calls: int = 0
    input_tokens: int = 0
    """With those that a cache read or wrote."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    """With those of reasoning."""
    reasoning_tokens: int = 0
    cost_usd: float | None = None
    estimated_calls: int = 0
    """Those for which the provider gave no counts, or only some."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def in_words(self) -> str:
        cost = "an unknown cost" if self.cost_usd is None else f"${self.cost_usd:.4g}"
        return f"{self.tokens:,} tokens, at {cost}"

    def __sub__(self, part: "Usage") -> "Usage":
        counts = {name: count - getattr(part, name) for name, count in self if name != "cost_usd"}
        return Usage(**counts, cost_usd=self.cost_usd and round(self.cost_usd - (part.cost_usd or 0), 12))

    def __add__(self, other: "Usage") -> "Usage":
        costs = [usage.cost_usd for usage in (self, other) if usage.calls]
        counts = {name: count + getattr(other, name) for name, count in self if name != "cost_usd"}
        return Usage(**counts, cost_usd=None if not costs or None in costs else round(sum(filter(None, costs)), 12))
