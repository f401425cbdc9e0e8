"""The `web` grader."""

from trialbox.graders.web.grader import WebGrader

__all__ = ["WebGrader"]
