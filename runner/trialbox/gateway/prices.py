"""What LiteLLM's bundled table says of a model. It is read as a file, since importing LiteLLM takes seconds."""

import json
import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from trialbox.core.price import Price, Rates

_KEYS = {
    "input": "input_cost_per_token",
    "cached": "cache_read_input_token_cost",
    "output": "output_cost_per_token",
    "cache_write": "cache_creation_input_token_cost",
    "cache_write_hour": "cache_creation_input_token_cost_above_1hr",
    "reasoning": "output_cost_per_reasoning_token",
}


@cache
def _table() -> dict[str, dict[str, Any]]:
    path = distribution("litellm").locate_file("litellm/model_prices_and_context_window_backup.json")
    return dict(json.loads(Path(str(path)).read_bytes()))


def facts_of(provider: str, name: str) -> dict[str, Any]:
    bare = _table().get(name, {})
    return _table().get(f"{provider}/{name}") or (bare if bare.get("litellm_provider", "").startswith(provider) else {})


def _rates(facts: dict[str, Any], suffix: str = "") -> dict[str, float]:
    found = {name: facts.get(key + suffix, facts.get(key)) for name, key in _KEYS.items()}
    rates = {name: round(cost * 1e6, 9) for name, cost in found.items() if cost is not None}
    return {"cached": rates.get("input", 0.0), **rates}


def bundled_price(provider: str, name: str) -> Price | None:
    """The table also has zeros for what it does not know, so those are no price."""
    facts = facts_of(provider, name)
    tiers = {int(tier["range"][0]): _rates(tier) for tier in facts.get("tiered_pricing", ()) if "range" in tier}
    for key in facts:
        if size := re.fullmatch(r"input_cost_per_token(_above_(\d+)k_tokens)", key):
            tiers[int(size[2]) * 1000] = _rates(facts, size[1])
    base = tiers.pop(0, None) or _rates(facts)
    if not all(rates.get("input") and "output" in rates for rates in (base, *tiers.values())):
        return None
    above = {size: Rates.model_validate(rates) for size, rates in tiers.items()}
    return Price.model_validate({**base, "above": above, "source": "litellm"})
