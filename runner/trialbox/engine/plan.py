"""The order of a run's trials."""

from collections.abc import Iterable
from functools import partial

from trialbox.core.frozen import digest_of
from trialbox.core.results import Slot


def shuffled_plan(
    tasks: Iterable[str], entrants: Iterable[tuple[str, str | None]], repeats: int, seed: int
) -> list[Slot]:
    """Tasks in random order, and agents in random order within each task and repeat.

    Whatever drifts during a run, such as the provider's speed, then falls on every agent alike. Names are sorted by
    their hash with the seed, so a run that is resumed on another version of Python has the same plan.
    """
    pairs = list(entrants)
    plan: list[Slot] = []
    for task in sorted(tasks, key=partial(digest_of, seed)):
        for repeat in range(repeats):
            for agent, model in sorted(pairs, key=partial(digest_of, seed, task, repeat)):
                plan.append(Slot(task=task, agent=agent, model=model, repeat=repeat, order=len(plan)))
    return plan
