from collections import Counter
from itertools import groupby

from trialbox.engine.plan import shuffled_plan

TASKS = [f"t{number}" for number in range(6)]
ENTRANTS = [("a", None), ("b", "m"), ("b", "n")]


def test_the_seed_alone_fixes_the_order():
    plan = shuffled_plan(TASKS, ENTRANTS, 2, 1)
    assert plan == shuffled_plan(TASKS[::-1], ENTRANTS[::-1], 2, 1)
    assert shuffled_plan(TASKS, ENTRANTS, 2, 2) != plan != shuffled_plan(TASKS, ENTRANTS, 2, -1)


def test_each_block_has_every_entrant_once():
    plan = shuffled_plan(TASKS, ENTRANTS, 2, 1)
    blocks = [
        Counter((slot.agent, slot.model) for slot in block) for _, block in groupby(plan, lambda s: (s.task, s.repeat))
    ]
    assert blocks == [Counter(ENTRANTS)] * 12
    assert [slot.order for slot in plan] == list(range(36))


def test_no_entrant_tends_to_go_first():
    firsts = Counter(shuffled_plan(["t"], ENTRANTS, 1, seed)[0].model for seed in range(900))
    assert all(250 < firsts[model] < 350 for _, model in ENTRANTS)
