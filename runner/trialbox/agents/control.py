"""The `control` protocol: nothing is started, and the workspace is graded as it stands."""

from trialbox.core.agent import Launch
from trialbox.core.sandbox import Sandbox


def drive(_sandbox: Sandbox, _launch: Launch) -> int:
    return 0
