"""A run folder of format 1 stays usable. It was made in `format-1/`, and its reports were then deleted:

trialbox run tasks --agent basic=scripted/solve --agent basic=scripted/idle --agent ./hasty \
    --price 1,0.1,5 --seed 1 --out run
"""

import json
import shutil
from pathlib import Path

import pytest

from support.command import files_holding, trialbox
from trialbox import api

STORED = Path(__file__).with_name("format-1")
VERDICTS = {
    ("clamp", "basic", "scripted/idle"): (False, 0, 1, 3, "finished"),
    ("clamp", "basic", "scripted/solve"): (True, 1, 3, 3, "finished"),
    ("clamp", "hasty", None): (False, 0.5, 2, 3, "crashed"),
    ("sign", "basic", "scripted/idle"): (False, 0, 1, 2, "finished"),
    ("sign", "basic", "scripted/solve"): (True, 1, 2, 2, "finished"),
    ("sign", "hasty", None): (True, 1, 2, 2, "finished"),
}


@pytest.fixture(autouse=True)
def copy(in_empty_folder):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


def verdicts():
    return {
        (one.task, one.agent, one.model): (one.passed, one.score, one.tests.passed, one.tests.total, one.stop)
        for one in api.read_run("run").results
    }


def test_it_opens():
    meta = api.read_run("run").meta
    assert (meta.format_version, meta.seed, meta.isolation.backend) == (1, 1, "bwrap")
    assert verdicts() == VERDICTS
    assert not files_holding("/stored/")


def test_it_reports_without_its_tasks():
    shutil.rmtree("tasks")
    reports = [Path("run", name) for name in ("report.json", "report.html", "report.md", "summary.csv", "junit.xml")]
    trialbox("report", "run")
    assert all("hasty" in report.read_text(encoding="utf-8") for report in reports)
    agents = json.loads(reports[0].read_bytes())["agents"]
    assert [(one["model"], one["pass_rate"]) for one in agents] == [
        ("scripted/solve", 1),
        (None, 0.5),
        ("scripted/idle", 0),
    ]
    assert agents[0]["interval"] == pytest.approx([2 / (2 + 1.96**2), 1], abs=1e-4)  # Wilson's, for 2 of 2.
    used = agents[0]["usage"]
    assert (used["calls"], used["input_tokens"], used["output_tokens"]) == (4, 850, 185)
    assert used["cost_usd"] == pytest.approx((850 + 5 * 185) / 1e6)


def test_it_regrades(any_backend):
    with Path("tasks/sign/hidden/check_sign.py").open("a") as tests:
        tests.write("\n\ndef test_zero():\n    assert sign(0) == 0\n")
    assert "Graded again: 6. Changed: 3." in trialbox("regrade", "run", "--backend", any_backend, "--jobs", 2).stdout
    assert verdicts() == VERDICTS | {
        ("sign", "basic", "scripted/idle"): (False, 0, 1, 3, "finished"),
        ("sign", "basic", "scripted/solve"): (True, 1, 3, 3, "finished"),
        ("sign", "hasty", None): (False, 0.5, 2, 3, "finished"),
    }
    assert not any(one.flags for one in api.read_run("run").results)
