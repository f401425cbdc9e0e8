"""What one trial may use."""

from typing import Annotated

from pydantic import Field

from trialbox.core.frozen import Frozen

MB = 1 << 20
Count = Annotated[int, Field(gt=0, strict=True)]
Amount = Annotated[float, Field(gt=0, strict=True)]


class Limits(Frozen):
    seconds: Amount = 1800.0
    steps: Count | None = None
    memory_mb: Count = 4096
    processes: Count = 1024
    workspace_mb: Count = 1024
    scratch_mb: Count = 512
    log_mb: Amount = 4.0
