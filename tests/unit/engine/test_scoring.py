import pytest

from trialbox.core.errors import FaultError
from trialbox.core.grading import Evidence, Grade, Grader
from trialbox.engine.grading import grade_with
from trialbox.engine.scoring import verdict_of


def plain(passed, **more):
    return Grade(kind="file", passed=passed, score=float(passed), reason="", isolation="separated", **more)


def of_tests(passing, names="abcd"):
    tests = {name: "passed" if name in passing else "failed" for name in names}
    return plain(len(passing) == len(names), tests=tests).model_copy(update={"score": len(passing) / len(names)})


@pytest.mark.parametrize(
    "passing, score, fixed, broken",
    [("ab", 0, 0, 0), ("abc", 0.5, 1, 0), ("abcd", 1, 2, 0), ("acd", 0.5, 2, 1), ("", 0, 0, 2)],
)
def test_only_fixed_tests_earn_and_broken_ones_cancel_them(passing, score, fixed, broken):
    verdict = verdict_of([of_tests(passing)], [of_tests("ab")])
    assert (verdict.score, verdict.tests_fixed, verdict.tests_broken, verdict.tests.passed) == (
        score,
        fixed,
        broken,
        len(passing),
    )


def test_with_no_reference_a_test_with_a_new_id_is_neither_fixed_nor_broken():
    verdict = verdict_of([of_tests("xb", "xb")], [of_tests("y", "yb")])
    assert (verdict.score, verdict.tests_fixed, verdict.tests_broken) == (1, 1, 0)


def test_with_no_reference_a_test_that_the_solution_added_earns_nothing():
    verdict = verdict_of([of_tests(["f::mine"], ["f::mine", "f::sum"])], [of_tests([], ["f::sum"])])
    assert (verdict.score, verdict.tests_fixed) == (0, 0)


def test_weights_and_optional_graders():
    verdict = verdict_of([plain(True, weight=3), plain(False, required=False)], [plain(False)] * 2)
    assert (verdict.passed, verdict.score, verdict.tests) == (True, 0.75, None)
    assert not verdict_of([plain(True), plain(False, weight=0)], [plain(False)] * 2).passed


@pytest.mark.parametrize(
    "passing, guarded, score", [("ab", True, 0), ("abc", True, 0.5), ("abcd", True, 1), ("abcd", False, 0.5)]
)
def test_a_guard_earns_only_with_the_work(passing, guarded, score):
    assert verdict_of([of_tests(passing), plain(guarded)], [of_tests("ab"), plain(True)]).score == score


class Breaking(Grader):
    def grade(self, evidence):
        raise RecursionError


def test_what_breaks_a_grader_is_a_failure_only_if_the_reference_did_not():
    class Task:
        workspace = {}

    def graded(reference):
        return grade_with(Breaking(kind="breaking"), Evidence(Task, {}, None, print, reference=reference))

    grade = graded(of_tests("abcd"))
    assert (grade.passed, grade.score, set(grade.tests.values())) == (False, 0, {"not run"})
    with pytest.raises(FaultError, match="RecursionError"):
        graded(None)
