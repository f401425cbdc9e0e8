"""Grades that are all or nothing, and the words of their reasons."""

from collections.abc import Sequence

from trialbox.core.grading import Evidence, Grade, Grader


class UnmetError(Exception):
    """The submission fails. The message is the reason."""


class HostGrader(Grader):
    """A grader that runs nothing of the submission."""

    def verify(self, evidence: Evidence) -> str:
        """The reason of a pass. Raises UnmetError for a failure."""
        raise NotImplementedError

    def grade(self, evidence: Evidence) -> Grade:
        try:
            passed, reason = True, self.verify(evidence)
        except UnmetError as error:
            passed, reason = False, str(error)
        return verdict(self.kind, passed, reason, separated=True)


def verdict(
    kind: str, passed: bool, reason: str, separated: bool, exit_code: int | None = None, ignored: Sequence[str] = ()
) -> Grade:
    return Grade(
        kind=kind,
        passed=passed,
        score=float(passed),
        reason=reason.encode(errors="backslashreplace").decode(),
        isolation="separated" if separated else "in-process",
        exit_code=exit_code,
        flags=ignored_edits(ignored),
    )


def ignored_edits(ignored: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"ignored edit: {path[:200]!r}" for path in ignored)


def quoted(text: str, limit: int = 120) -> str:
    """Untrusted text, short and on one line."""
    return repr(text[:limit]) + "..." * (len(text) > limit)


def listed(texts: Sequence[str]) -> str:
    return ", ".join(map(quoted, texts[:3])) + (f" and {len(texts) - 3} more" if len(texts) > 3 else "")
