"""The driver reviews a project's changes against its checklist. That is an opinion, and in no verdict or score."""

from typing import Literal, Self

from pydantic import StrictBool, model_validator

from trialbox.core.errors import InputError
from trialbox.core.grading import Evidence, Grade, Grader
from trialbox.core.pack import FORMAT, checklist_of
from trialbox.core.review import EXHIBIT, Review
from trialbox.core.structured import logged
from trialbox.core.task import Task
from trialbox.core.tree import file_of
from trialbox.graders.checklist.reviewer import Reviewer
from trialbox.graders.checklist.reviewing import review
from trialbox.graders.checklist.sheets import Sheets
from trialbox.graders.dossier import anonymiser, own_words, work_of


class ChecklistGrader(Grader):
    kind: Literal["checklist"]
    weight: float = 0.0
    required: StrictBool = False

    @model_validator(mode="after")
    def _decides_nothing(self) -> Self:
        if self.weight or self.required:
            raise ValueError("a checklist review is an opinion, so it has no weight and is not required")
        return self

    def check(self, task: Task) -> None:
        if task.ref.format != FORMAT:
            raise InputError("only a project has a checklist. To have a model judge another task, use `llm`.")

    def grade(self, evidence: Evidence) -> Grade:
        found = _review(evidence)
        if evidence.exhibits:  # Also with no review, to replace that of a grading which ended in a fault.
            evidence.exhibits.save(EXHIBIT, file_of(found.model_dump_json(indent=1).encode() if found else b"null"))
        omitted = len(found.not_reviewed) if found else 0
        return Grade(
            kind=self.kind,
            passed=True,
            score=0,
            reason="the driver's opinion is in the assessment" if found else "no review was made",
            isolation="separated",
            flags=(f"changed files that the driver did not review in full: {omitted}",) * bool(omitted),
        )


def _review(evidence: Evidence) -> Review | None:
    task, driver = evidence.task, evidence.driver
    if not driver or evidence.is_reference:
        return None
    items = checklist_of(task)
    rubric = " ".join(item.text for item in items)
    if not (changed := work_of(task, evidence.submission, rubric)):
        return None

    sheets = Sheets(task, evidence.submission, changed, anonymiser(own_words(task, rubric, changed)))
    return review(Reviewer(logged(driver, evidence.log), task.prompt, sheets), items, sheets)
