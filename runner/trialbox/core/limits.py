"""What one trial may use."""

from typing import Annotated, Literal

from pydantic import Field

from trialbox.core.frozen import Frozen

MB = 1 << 20
Count = Annotated[int, Field(gt=0, strict=True)]
Amount = Annotated[float, Field(gt=0, strict=True)]
Exceeded = Literal["memory_limit", "process_limit", "disk_limit"]


class Limits(Frozen):
    seconds: Amount = 1800.0
    steps: Count | None = None
    tokens: Count | None = None
    cost_usd: Amount | None = None
    cpus: Annotated[Amount, Field(ge=0.01)] = 2.0
    memory_mb: Annotated[Count, Field(ge=32)] = 4096
    processes: Annotated[Count, Field(ge=16)] = 1024
    workspace_mb: Count = 1024
    scratch_mb: Count = 512
    log_mb: Amount = 4.0
