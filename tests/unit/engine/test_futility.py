import pytest

from trialbox.core.limits import Limits
from trialbox.core.results import Fault, TrialResult
from trialbox.core.sandbox import Isolation
from trialbox.engine.futility import FutileRunError, Futility
from trialbox.engine.site import jobs_that_fit


def stops_after(trials, resumed=False):
    futility = Futility(range(len(trials)) if resumed else ())
    for order, (task, owner, message) in enumerate(trials):
        fault = owner and Fault(owner=owner, message=message)
        try:
            futility.see(TrialResult(task=task, agent="a", model=None, repeat=0, order=order, fault=fault))
        except FutileRunError:
            return order + 1
    return None


def test_which_beginnings_stop_a_run():
    outage = [("t", "provider", f"down, request {number}") for number in range(9)]
    broken = [(f"t{number}", "task", f"no tool. See references/t{number}") for number in range(9)]
    assert stops_after(outage) == stops_after(outage, resumed=True) == stops_after(broken) == 5
    assert stops_after([("t", None, ""), *outage]) is None
    assert stops_after([("t", "sandbox", "other"), *outage]) is None
    assert stops_after([broken[0]] * 9) is stops_after([("t", "sandbox", "no space")] * 9) is None
    assert stops_after(broken, resumed=True) is None


@pytest.mark.parametrize("cpus, memory_mb, jobs", [(1, 1000, 1), (64, 17_000, 4), (6, 500_000, 3)])
def test_the_default_jobs_fit_the_hungriest_task(cpus, memory_mb, jobs):
    machine = Isolation.without((), backend="b", version="", machine="", cpus=cpus, memory_mb=memory_mb)
    assert jobs_that_fit(machine, [Limits(), Limits(cpus=0.5, memory_mb=64)]) == jobs
