"""Builds and starts an app, runs a Playwright suite against it, and scores that as ARC-Bench does."""

from trialbox.core.errors import InputError, whole
from trialbox.core.grading import Evidence, Grade
from trialbox.core.requirements import Node, parse_tree
from trialbox.core.task import Task
from trialbox.core.tree import Tree, below, overlay
from trialbox.core.web import Counts, WebResult
from trialbox.graders.reading import text_at
from trialbox.graders.tally import LEFT_OUT, share, summary
from trialbox.graders.tests.expected import paired
from trialbox.graders.verdict import UnmetError
from trialbox.graders.web.mapping import by_requirement, with_requirements
from trialbox.graders.web.options import WebOptions
from trialbox.graders.web.visit import Visit

_TREES = ("requirements/requirements.yaml", "requirements.yaml")


class WebGrader(WebOptions):
    def check(self, task: Task) -> None:
        if not task.environment.web:
            raise InputError("it needs Node and a browser. Add `web = true` under [environment].")
        if not (suite := self._suite(task)):
            raise InputError(f"there is no Playwright suite in hidden/{self.tests}/. Put it there, or set `tests`.")
        if "node_modules" in suite:
            raise InputError(f"{self.tests}/ has a node_modules, which the platform refuses too. Remove it.")
        _requirements(task)

    def _suite(self, task: Task) -> Tree:
        """The task's own, whatever the agent did to a copy that it could see."""
        return below(overlay(task.workspace, task.hidden), f"{self.tests}/")

    def grade(self, evidence: Evidence) -> Grade:
        visit, conduct = Visit(evidence, self), evidence.conduct()
        visit.make(self._suite(evidence.task))
        # The platform has none of our limits, and any other agent is graded on what it had done by then.
        adapter_failed = conduct.protocol == "arc" and conduct.exit_code != 0 and not conduct.was_stopped
        web = _result(visit, _requirements(evidence.task), adapter_failed)
        outcomes = {test.id: test.status for test in web.tests}
        if evidence.reference and evidence.reference.tests:
            outcomes = paired(list(evidence.reference.tests), outcomes)
        elif evidence.is_reference:
            skipped = [name for name, status in outcomes.items() if status == "skipped"]
            visit.flags += [f"{LEFT_OUT}: {name[:200]}" for name in skipped]
            outcomes = {name: status for name, status in outcomes.items() if name not in skipped}
        reason = summary(outcomes, "tests")
        if failure := visit.failure:
            reason = f"stage {failure.stage} failed: {failure}" + f" ({failure.hint})" * bool(failure.hint)
        if web.adapter_failed:
            reason = f"the adapter did not exit with 0, so the platform scores 0. Otherwise: {reason}"
            outcomes = {name: "not counted" if status == "passed" else status for name, status in outcomes.items()}
        evidence.log(whole(f"{reason}\n").encode())
        return Grade(
            kind=self.kind,
            passed=self.is_enough(outcomes, evidence),
            score=share(outcomes),
            reason=whole(reason),
            isolation="separated",
            tests=outcomes,
            flags=tuple(dict.fromkeys(visit.flags)),
            web=web,
        )


def _requirements(task: Task) -> Node | None:
    for path in (path for path in _TREES if path in task.workspace):
        try:
            return parse_tree(text_at(task.workspace, path), f"workspace/{path}")
        except UnmetError as error:
            raise InputError(f"{error}.") from None
    return None


def _result(visit: Visit, root: Node | None, adapter_failed: bool) -> WebResult:
    tests, in_order = with_requirements(visit.tests, root) if root else (visit.tests, False)
    return WebResult(
        platform=Counts.of(() if adapter_failed or visit.failure else tests),
        own=Counts.of(tests),
        adapter_failed=adapter_failed,
        failed_stage=visit.failure.stage if visit.failure else None,
        error=whole(str(visit.failure or "")),
        requirements=by_requirement(tests, root) if root else (),
        paired_in_order=in_order,
        unmapped=tuple(test.id for test in tests if root and not test.requirement),
        tests=tuple(tests),
        logs=visit.logs,
    )
