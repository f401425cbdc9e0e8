"""A run on the platform, and how it is shown."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

ID = r"^[\w-]+$"
PENDING, DELETED = "PENDING", "DELETED"
_UNFINISHED = ("FAILED", "CANCELLED", "ERROR", "TIMEOUT", "REJECTED", DELETED)


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")


class Record(Reply):
    id: Annotated[str, Field(pattern=ID)]


class Test(Reply):
    name: str | None = None
    passed: bool | None = None
    status: str | None = None
    error: str | None = None


class Step(Reply):
    title: str | None = None
    status: str | None = None


class Run(Record):
    status: str
    requirement_id: str | None = None
    score: float | None = None
    passed_count: int | None = None
    failed_count: int | None = None
    feature_implemented_count: int | None = None
    feature_total_count: int | None = None
    run_duration_seconds: float | None = None
    token_count: int | None = None
    token_cost_usd: float | None = None
    """Despite its name, it is in `token_cost_currency`."""
    token_cost_currency: str | None = None
    cost_complete: bool | None = None
    created_at: str | None = None
    started_at: str | None = None
    failure_reason: str | None = None
    steps: list[Step] | None = None
    tests: list[Test] | None = None

    @property
    def has_failed(self) -> bool:
        return self.status in _UNFINISHED

    @property
    def is_over(self) -> bool:
        return self.status == "PASSED" or self.has_failed

    @property
    def never_ran(self) -> bool:
        signs = (self.started_at, self.token_count, self.token_cost_usd, self.passed_count, self.failed_count)
        return self.has_failed and self.status != DELETED and not any(signs)

    @property
    def state(self) -> str:
        doing = "".join(
            f" ({step.title})" for step in self.steps or () if step.status == "running" and not self.is_over
        )
        return f"{self.status}{' (the evaluation finished)' if self.status == 'PASSED' else doing}"

    def lines(self) -> Iterator[str]:
        yield f"Run {self.id}{f' of {self.requirement_id}' if self.requirement_id else ''}: {self.state}"
        passed = self.passed_count or 0
        if total := passed + (self.failed_count or 0):
            yield f"Tests: {passed} of {total} passed" + f", score {self.score}" * (self.score is not None)
        if self.feature_total_count:
            yield f"Features: {self.feature_implemented_count or 0} of {self.feature_total_count}"
        if self.run_duration_seconds is not None:
            yield f"Time: {self.run_duration_seconds:.0f} s"
        if self.token_count is not None:
            yield f"Tokens: {self.token_count:,}"
        if self.token_cost_usd is not None:
            currency = self.token_cost_currency or "(currency not given)"
            yield f"Cost: {self.token_cost_usd:.4f} {currency}" + ", incomplete" * (self.cost_complete is False)
        if self.failure_reason:
            yield f"Reason: {self.failure_reason}"
        for test in (test for test in self.tests or () if not test.passed):
            error = "".join(f": {line}" for line in (test.error or "").strip().splitlines()[:1])
            yield f"Not passed: {test.name} ({test.status}){error}"
