import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.requests import WIRES
from trialbox.gateway.allowance import Budget
from trialbox.gateway.lease import MAX_IN_FLIGHT

PRICE = "1,0.10,5"  # A call has 1,100 tokens and costs 0.00078.


def at_once(trials, wire="chat", calls=12, **more):
    with ThreadPoolExecutor(calls) as pool:
        return sorted(pool.map(lambda number: trials[number % len(trials)].ask(wire, **more)[0], range(calls)))


@pytest.mark.parametrize("wire", WIRES)
@pytest.mark.parametrize(
    "limits, stop",
    [
        ({"steps": 3}, "step_limit"),
        ({"cost_usd": 0.002}, "cost_limit"),
        ({"cost_usd": 0.00234}, "cost_limit"),
        ({"tokens": 2500}, "token_limit"),
    ],
)
def test_a_limit_holds_under_parallel_calls(trial, upstream, wire, limits, stop):
    upstream.override = lambda request: time.sleep(0.02)
    one = trial(limits=limits, price=PRICE)
    assert at_once([one], wire) == [200] * 3 + [402] * 9
    assert set(one.stops) == {stop} and len(upstream.requests) == one.access.settle().usage.calls == 3


def test_a_call_that_fails_uses_no_step(trial, upstream):
    upstream.override = lambda request: len(upstream.requests) <= 2 and (400, {})
    one = trial(limits={"steps": 2})
    assert at_once([one], calls=4) == [200, 200, 400, 400] and not one.stops


def test_a_runs_budget_holds_across_its_trials(trial, upstream):
    upstream.override = lambda request: time.sleep(0.02)
    budget = Budget(0.0040, spent=0.0010)
    trials = [trial(budget=budget, price=PRICE) for _ in range(4)]
    assert at_once(trials, calls=1) + at_once(trials) == [200] * 4 + [402] * 9
    assert budget.spent == pytest.approx(0.0010 + 4 * 0.00078)
    assert {stop for one in trials for stop in one.stops} == {"budget_limit"}


def test_calls_go_together_far_from_a_limit_but_only_so_many(trial, upstream):
    together, inside, most = threading.Barrier(MAX_IN_FLIGHT), [], []

    def count(_request):
        inside.append(1)
        together.wait(20)
        time.sleep(0.1)
        most.append(len(inside))
        inside.pop()

    upstream.override = count
    one = trial(limits={"cost_usd": 100.0, "steps": 100}, price=PRICE)
    started = time.monotonic()
    assert at_once([one], calls=2 * MAX_IN_FLIGHT) == [200] * 2 * MAX_IN_FLIGHT and max(most) == MAX_IN_FLIGHT
    assert 0.2 <= one.access.settle().model_seconds <= time.monotonic() - started  # Waiting together counts once.


def test_a_call_whose_history_is_at_the_provider_goes_alone(trial, upstream):
    def huge(request):
        time.sleep(0.05)
        return 200, request.reply() | {"usage": {"input_tokens": 200_000, "output_tokens": 1}}

    upstream.override = huge
    one = trial("responses", limits={"tokens": 50_000})
    assert at_once([one], "responses", 8, previous_response_id="r", max_output_tokens=16) == [200] + [402] * 7


def test_trials_do_not_wait_for_each_other_while_the_budget_is_far(trial, upstream):
    together, budget = threading.Barrier(4), Budget(0.5, spent=0)
    upstream.override = lambda request: together.wait(10) is None
    assert at_once([trial(budget=budget, price=PRICE) for _ in range(4)], calls=4) == [200] * 4 and not together.broken
