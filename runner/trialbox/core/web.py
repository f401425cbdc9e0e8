"""What the `web` grader finds out about an app."""

from collections.abc import Sequence
from typing import Literal, Self

from trialbox.core.frozen import Frozen

Stage = Literal["deliverable", "frontend-install", "frontend-build", "backend-install", "start", "tests"]
WARNING = "warning: "
"""How the flags begin that name a known trap."""


class WebTest(Frozen):
    id: str
    name: str
    file: str
    status: str
    """Only "passed" is a pass."""
    duration_ms: int = 0
    error: str = ""
    requirement: str | None = None
    screenshot: str | None = None
    trace: str | None = None

    @property
    def passed(self) -> bool:
        return self.status == "passed"


class RequirementResult(Frozen):
    id: str
    name: str
    status: Literal["passed", "failed", "untested"]
    passed: int
    total: int


class Counts(Frozen):
    """ARC-Bench's figures, by its own names. A feature is a spec file."""

    score: float
    passed_count: int
    failed_count: int
    feature_implemented_count: int
    feature_total_count: int
    feature_implementation_rate: float

    @classmethod
    def of(cls, tests: Sequence[WebTest]) -> Self:
        passed, files = sum(test.passed for test in tests), {test.file for test in tests}
        implemented = len(files - {test.file for test in tests if not test.passed})
        return cls(
            score=round(100 * passed / (len(tests) or 1), 1),
            passed_count=passed,
            failed_count=len(tests) - passed,
            feature_implemented_count=implemented,
            feature_total_count=len(files),
            feature_implementation_rate=round(100 * implemented / (len(files) or 1), 1),
        )


class WebResult(Frozen):
    """Paths are relative to the trial's folder."""

    platform: Counts
    """All zeros where the platform would have run no test."""
    own: Counts
    """What the tests gave, however the agent ended."""
    adapter_failed: bool
    failed_stage: Stage | None
    error: str
    """In the platform's words."""
    requirements: tuple[RequirementResult, ...]
    paired_in_order: bool
    """No test named a requirement's id, so they were matched by position."""
    unmapped: tuple[str, ...]
    tests: tuple[WebTest, ...]
    logs: dict[str, str]
