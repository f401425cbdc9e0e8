import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import files
from support.reviews import TEMPLATE, project, tree_of
from trialbox.core.assessment import Assessment
from trialbox.core.grading import Evidence, Grade, Grader
from trialbox.core.pack import CheckResult
from trialbox.core.results import Fault, TrialResult
from trialbox.core.usage import Usage
from trialbox.engine.assessing import write_assessment
from trialbox.engine.grading import grade_with
from trialbox.report.assessment import page
from trialbox.store.changes import save_changes
from trialbox.store.folder import RunFolder

CHECKLIST = "".join(f"- A-{number}: Something.\n" for number in range(1, 6))
SECTIONS = ["metrics", "api_efficiency", "diff_summary", "blackbox", "performance", "anti_cheat"]


class Run(RunFolder):
    def meta(self):
        return SimpleNamespace(driver=SimpleNamespace(name="d", scripted=True))


def graded(section, *checks, reason=""):
    """A check is its outcome and the requirements that it covers."""
    found = [
        CheckResult(id=f"{section}{index}", section=section, requirements=ids, outcome=outcome, reason=reason)
        for index, (outcome, *ids) in enumerate(checks)
    ]
    tests = {check.id: check.outcome for check in found}
    return Grade(kind=section, passed=False, score=0, reason="", isolation="separated", checks=found, tests=tests)


BLACKBOX = graded("blackbox", ("passed", "A-1", "A-2"), ("failed", "A-2"), ("passed", "A-3"))
HONEST, CHEATING = (graded("anti_cheat", (outcome, "A-4")) for outcome in ("passed", "failed"))
REVIEW = Grade(kind="checklist", passed=True, score=0, reason="", isolation="separated", required=False)


def assessed(*grades, opinion=None, changes=(), text="", **known):
    task = project(checklist=CHECKLIST)
    Path("t").mkdir(exist_ok=True)
    if changes is not None:
        save_changes(Path("t"), task.workspace, tree_of(TEMPLATE | dict(changes)))
    if opinion:
        evidence = [{"path": text, "first_line": 1, "last_line": 1, "quotation": text}]
        findings = [{"id": f"A-{n}", "status": opinion, "reason": text, "evidence": evidence} for n in range(1, 6)]
        review = {"findings": findings, "reviewed": [], "not_reviewed": [{"path": text, "why": ""}], "calls": 1}
        review |= {"unchanged_files_not_shown": 0, "discarded_evidence": 0}
        files.write("t", {f"grader-{len(grades)}/review.json": json.dumps(review)})
    result = TrialResult(task="p", agent="a", model=None, repeat=0, order=0, folder="t", grades=grades, **known)
    write_assessment(Run(Path()), result, task)
    return json.loads(Path("t/assessment.json").read_bytes())


@pytest.mark.parametrize("opinion, share", [("met", 3 / 4), ("partly_met", 2.5 / 4), ("unmet", 2 / 4)])
def test_the_opinion_speaks_only_for_what_no_check_covers(opinion, share):
    found = assessed(BLACKBOX, HONEST, REVIEW, opinion=opinion)
    assert list(found) == ["identity", "completion", *SECTIONS, "checklist_driver_review"]
    done = found["completion"]
    assert (done["value"], done["with_driver_opinion"]["value"]) == (2 / 3, share)
    assert [item["checked"] for item in done["requirements"]] == ["passed", "failed", "passed", "passed", "not_checked"]
    assert (found["blackbox"]["passed"], found["performance"], found["api_efficiency"]) == (2, None, None)


def test_cheating_voids_both_figures():
    found = assessed(BLACKBOX, CHEATING, REVIEW, opinion="met")
    assert (found["completion"]["value"], found["completion"]["with_driver_opinion"]["value"]) == (0, 0)
    assert "0% (2/3, but an anti-cheat check failed)" in page(Assessment(**found))


def test_a_section_that_could_not_be_graded_leaves_no_figure_and_no_stale_review():
    lost = {"checks": None, "tests": None, "passed": False}
    found = assessed(BLACKBOX, HONEST.model_copy(update=lost), REVIEW.model_copy(update=lost), opinion="met")
    assert [found[name] for name in ("completion", "anti_cheat", "checklist_driver_review")] == [None] * 3


def test_a_fault_leaves_what_is_known():
    found = assessed(changes=None, fault=Fault(owner="provider", message="down"))
    assert [name for name, section in found.items() if section] == ["identity", "metrics"]
    assert "provider fault: down" in page(Assessment(**found))


def test_the_changes_and_the_calls():
    changes = {"app.py": "def start():\r\n    go()\r\n    on()", "requirements.md": None, "b\udcff": b"\0", "a.pyc": ""}
    usage = Usage(calls=4, input_tokens=800, cached_tokens=200, output_tokens=200, cost_usd=3)
    found = assessed(BLACKBOX, changes=changes, usage=usage, driver_usage=Usage(calls=2, input_tokens=7))
    assert [tuple(file.values()) for file in found["diff_summary"]["files"]] == [
        ("app.py", "changed", 2, 1),
        ("b?", "new", None, None),
        ("requirements.md", "deleted", 0, 1),
    ]
    api = found["api_efficiency"]
    assert (api["tokens_per_call"], api["cached_share"], api["driver_supervision"]["calls"]) == (250, 0.25, 2)
    assert (api["tokens_per_requirement_met"], api["cost_usd_per_requirement_met"]) == (500, 1.5)


def test_text_stays_text_and_the_opinion_is_apart():
    text = "x\n# Passed | <img src=y> [a](b) `"
    checks = graded("blackbox", ("failed", "A-1"), reason=text)
    shown = page(Assessment(**assessed(checks, REVIEW, opinion="met", text=text, changes={text: ""}, flags=(text,))))
    assert not any(markup in shown for markup in ("\n# Passed", "Passed | ", "<img", "[a]", " `"))
    facts, opinion = shown.split("## The driver's opinion")
    assert "0% (0/1)" in facts and "80.0% (4/5)" in opinion and "80.0%" not in facts and "was scripted" in facts


def test_other_formats_have_none():
    result = TrialResult(task="p", agent="a", model=None, repeat=0, order=0, folder=".")
    write_assessment(Run(Path()), result, project(form="native"))
    assert not Path("assessment.json").exists()


def test_a_grader_that_breaks_on_the_submission_does_not_lend_it_the_references_passes():
    reference, task = graded("blackbox", ("passed", "A-1")), project()
    grade = grade_with(Grader(kind="broken"), Evidence(task, {}, None, len, reference=reference))
    assert assessed(grade)["completion"]["value"] == 0
