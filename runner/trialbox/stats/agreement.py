"""How far two raters agree on pass and fail."""

from collections import Counter
from collections.abc import Sequence

from trialbox.core.frozen import Frozen
from trialbox.stats.rates import wilson


class Agreement(Frozen):
    labels: int
    accuracy: float
    interval: tuple[float, float]
    kappa: float | None
    """Cohen's. It has no value if both gave one and the same verdict throughout."""
    confusion: dict[str, int]


def agreement(pairs: Sequence[tuple[bool, bool]]) -> Agreement:
    """Each pair is the label and then the judge's verdict."""
    counts, total = Counter(pairs), len(pairs)
    accuracy = (counts[True, True] + counts[False, False]) / total
    labelled, judged = (sum(side) / total for side in zip(*pairs, strict=True))
    chance = labelled * judged + (1 - labelled) * (1 - judged)
    cells = {
        "true_pass": (True, True),
        "false_pass": (False, True),
        "false_fail": (True, False),
        "true_fail": (False, False),
    }
    return Agreement(
        labels=total,
        accuracy=accuracy,
        interval=wilson(accuracy, total),
        kappa=(accuracy - chance) / (1 - chance) if chance < 1 else None,
        confusion={name: counts[pair] for name, pair in cells.items()},
    )
