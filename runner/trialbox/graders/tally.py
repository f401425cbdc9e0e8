"""What the graders that count tests share."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from trialbox.core.grading import Evidence, Grader

LEFT_OUT = "left out, as the reference skips it"


class Counting(Grader):
    must_pass: Annotated[float, Field(gt=0, le=100, strict=True)] = 100.0
    """A percentage."""

    def is_enough(self, outcomes: Mapping[str, str], evidence: Evidence) -> bool:
        """The reference must pass them all."""
        needed = 100 if evidence.is_reference else self.must_pass
        return bool(outcomes) and round(100 * share(outcomes), 9) >= needed


def share(outcomes: Mapping[str, str]) -> float:
    return list(outcomes.values()).count("passed") / (len(outcomes) or 1)


def summary(outcomes: Mapping[str, str], things: str) -> str:
    wrong = [f"{name[:200]} ({outcome})" for name, outcome in outcomes.items() if outcome != "passed"]
    if wrong:
        return f"{len(wrong)} of {len(outcomes)} {things} did not pass, first {wrong[0]}"
    return f"{len(outcomes)} of {len(outcomes)} {things} passed"


def unconfirmed(outcomes: Mapping[str, str]) -> dict[str, str]:
    """For a run whose passes cannot be believed."""
    return {name: "unconfirmed" if outcome == "passed" else outcome for name, outcome in outcomes.items()}
