import pytest

from trialbox.stats.rates import wilson


@pytest.mark.parametrize(
    "passes, tasks, interval", [(0, 10, (0, 0.2775)), (5, 10, (0.2366, 0.7634)), (20, 20, (0.8389, 1))]
)
def test_wilson(passes, tasks, interval):
    assert wilson(passes / tasks, tasks) == pytest.approx(interval, abs=5e-5)
