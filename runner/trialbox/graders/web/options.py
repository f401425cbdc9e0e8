"""The keys of a `web` grader. The defaults are ARC-Bench's, where it has any."""

from typing import Annotated, Literal

from pydantic import Field

from trialbox.core.limits import Amount
from trialbox.graders.keys import RelativePath
from trialbox.graders.tally import Counting

Trace = Literal["steps", "full", "off"]
Seconds = Annotated[Amount, Field(ge=0.001, le=1_000_000)]


class WebOptions(Counting):
    kind: Literal["web"]
    tests: RelativePath = "tests"
    """The suite's folder, in hidden/ or workspace/."""
    build_seconds: Seconds = 600.0
    ready_seconds: Seconds = 120.0
    test_seconds: Seconds = 10.0
    suite_seconds: Seconds = 7200.0
    trace: Trace = "steps"
    """A full one has the page at each step too. It slows the tests, so one near its limit could fail."""
