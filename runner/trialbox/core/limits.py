"""What one trial may use."""

from pydantic import PositiveFloat, PositiveInt

from trialbox.core.frozen import Frozen

MB = 1 << 20


class Limits(Frozen):
    seconds: PositiveFloat = 1800
    steps: PositiveInt | None = None
    memory_mb: PositiveInt = 4096
    processes: PositiveInt = 1024
    workspace_mb: PositiveInt = 1024
    scratch_mb: PositiveInt = 512
    log_mb: PositiveFloat = 4
