import csv

import pytest

from trialbox.core.results import Fault, Network, RunMeta, TaskRecord, TrialResult
from trialbox.core.sandbox import Isolation
from trialbox.report import data, pages, terminal
from trialbox.report.view import view_of
from trialbox.stats.rates import wilson


def view(agent, outcomes):
    results = [
        TrialResult(task=task, agent=agent, model=None, repeat=0, order=0, seconds=1, **outcome)
        for task, outcome in outcomes
    ]
    isolation = Isolation.without((), backend="b", version="1", machine="m", cpus=1, memory_mb=1)
    known = {
        "started": "",
        "seed": 1,
        "repeats": 1,
        "scripted": False,
        "isolation": isolation,
        "models": {},
        "network": Network(),
    }
    known["tasks"] = {
        task: TaskRecord.model_construct(digest="", judges=(), has_reference=True) for task, _ in outcomes
    }
    return view_of(RunMeta.model_construct(entrants=((agent, None),), trials=len(results), **known), results)


def test_the_task_is_the_unit_and_faults_are_in_no_rate():
    fault = {"fault": Fault(owner="provider", message="down")}
    outcomes = [*[("a", {"passed": True})] * 3, ("b", {"passed": False}), ("b", fault), ("c", fault)]
    [row] = view("x", outcomes).standings
    assert (row.passed, row.scored, row.pass_rate, row.faults) == (3, 4, 0.5, {"provider": 2})
    assert row.interval == pytest.approx(wilson(0.5, 2))


def test_only_faults_give_no_rate_and_not_zero():
    [row] = view("x", [("a", {"fault": Fault(owner="task", message="")})]).standings
    assert (row.pass_rate, row.interval) == (None, None)


def test_text_stays_text():
    name = "=1|<script>[a](b)\x1b[2J\n"
    shown = view(name, [(name, {"fault": Fault(owner="task", message=name)})])
    assert "<script>" not in pages.html(shown)
    assert r"=1\|&lt;script>\[a\](b)" in pages.markdown(shown) and "<script>" not in pages.markdown(shown)
    assert "\x1b" not in terminal.closing_text(shown)
    assert next(csv.DictReader(data.as_csv(shown).splitlines(keepends=True)))["agent"] == f"'{name}"


def test_a_narrow_terminal_gets_every_column():
    shown = view("claudecode", [("a", {"passed": True})])
    narrow = terminal.closing_text(shown, 70)
    assert max(map(len, narrow.splitlines())) <= 70
    assert set(narrow.replace("-", "").split()) == set(terminal.closing_text(shown).replace("-", "").split())
