"""What a run records."""

from typing import Literal

from trialbox.core.errors import Owner
from trialbox.core.frozen import Frozen
from trialbox.core.grading import Grade
from trialbox.core.limits import Exceeded, Limits
from trialbox.core.model import Route
from trialbox.core.sandbox import Isolation
from trialbox.core.usage import Usage

FORMAT_VERSION = 1
Stop = (
    Literal["finished", "crashed", "protocol_error", "sandbox_died", "fault"]
    | Literal["time_limit", "step_limit", "cost_limit", "token_limit", "budget_limit"]
    | Exceeded
)


class Fault(Frozen):
    owner: Owner
    message: str


class TestCount(Frozen):
    passed: int
    total: int


class Slot(Frozen):
    """One trial's place in the plan."""

    task: str
    agent: str
    model: str | None
    repeat: int
    order: int


class EarlierAttempt(Frozen):
    """It ended in a fault or, with none, was cut off when the run stopped or its budget was spent."""

    folder: str
    fault: Fault | None
    usage: Usage


class TrialResult(Slot):
    """A line of run.jsonl."""

    passed: bool | None = None
    score: float | None = None
    tests: TestCount | None = None
    stop: Stop = "fault"
    fault: Fault | None = None
    exit_code: int | None = None
    seconds: float | None = None
    model_seconds: float | None = None
    """The part of `seconds` in which a model call was waiting."""
    usage: Usage = Usage()
    flags: tuple[str, ...] = ()
    scripted: bool = False
    grades: tuple[Grade, ...] = ()
    folder: str = ""
    earlier_attempts: tuple[EarlierAttempt, ...] = ()

    @property
    def counts(self) -> bool:
        """Whether it is in the rates. That the run's money ran out just then says nothing of the agent."""
        return not self.fault and self.stop != "budget_limit"


class TaskRecord(Frozen):
    digest: str
    has_reference: bool
    environment: str
    limits: Limits


class AgentRecord(Frozen):
    adapter: str
    version: str
    args: tuple[str, ...]
    digest: str
    images: tuple[str, ...]


class Network(Frozen):
    """The hosts that sandboxes could reach."""

    agent: tuple[str, ...] = ()
    grader: tuple[str, ...] = ()


class Request(Frozen):
    """What resuming needs besides. A path is relative to the run's folder, and a bare name is a shipped one."""

    tasks: tuple[str, ...]
    agents: dict[str, str]
    config: str | None
    """The file with the run's `[agents]` and `[mcp_servers]`. Their variables may be secret, so they are not copied."""
    server_folders: dict[str, str]
    time_limit: float | None
    max_steps: int | None
    max_tokens: int | None
    max_cost: float | None
    budget: float | None
    fail_under: float | None
    rootfs: str | None
    exported_images: dict[str, str]


class RunMeta(Frozen):
    """run_meta.json."""

    format_version: int = FORMAT_VERSION
    started: str
    seed: int
    repeats: int
    jobs: int
    trials: int
    scripted: bool
    versions: dict[str, str]
    git_hash: str | None
    config_hash: str
    isolation: Isolation
    network: Network
    mcp_servers: dict[str, str]
    """The digest of each that the run gave every task."""
    changed_on_resuming: tuple[str, ...] = ()
    request: Request
    entrants: tuple[tuple[str, str | None], ...]
    agents: dict[str, AgentRecord]
    models: dict[str, Route]
    tasks: dict[str, TaskRecord]
