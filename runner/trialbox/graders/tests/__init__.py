"""The `tests` grader."""

from trialbox.graders.tests.grader import TestsGrader

__all__ = ["TestsGrader"]
