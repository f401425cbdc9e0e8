"""The `cases` grader."""

from trialbox.graders.cases.grader import CasesGrader

__all__ = ["CasesGrader"]
