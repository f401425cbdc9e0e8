"""The order of a run's trials."""

from collections.abc import Iterable
from random import Random

from trialbox.core.results import Slot


def shuffled_plan(
    tasks: Iterable[str], entrants: Iterable[tuple[str, str | None]], repeats: int, seed: int
) -> list[Slot]:
    """Tasks in random order, and agents in random order within each task and repeat.

    Whatever drifts during a run, such as the provider's speed, then falls on every agent alike. The order depends on
    the seed and the names alone, not on how they were listed.
    """
    random = Random(str(seed))  # As numbers, 1 and -1 would give one order.
    names, pairs = sorted(tasks), sorted(entrants, key=lambda pair: (pair[0], pair[1] or ""))
    plan: list[Slot] = []
    for task in random.sample(names, len(names)):
        for repeat in range(repeats):
            for agent, model in random.sample(pairs, len(pairs)):
                plan.append(Slot(task=task, agent=agent, model=model, repeat=repeat, order=len(plan)))
    return plan
