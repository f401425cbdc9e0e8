"""What a run records."""

from collections.abc import Sequence
from typing import Literal

from trialbox.core.agent import ArcCall
from trialbox.core.errors import Owner
from trialbox.core.frozen import Frozen, digest_of
from trialbox.core.grading import Grade
from trialbox.core.limits import Exceeded, Limits
from trialbox.core.model import Route
from trialbox.core.repository import Repository
from trialbox.core.rounds import Bounds, Round
from trialbox.core.sandbox import Isolation
from trialbox.core.usage import Usage

FORMAT_VERSION = 1
TRIVIAL = "the task passes with nothing done"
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
    judge_usage: Usage = Usage()


class Verdict(Frozen):
    """With a fault, it has nothing else."""

    passed: bool | None = None
    score: float | None = None
    tests: TestCount | None = None
    tests_fixed: int | None = None
    tests_broken: int | None = None
    fault: Fault | None = None
    grades: tuple[Grade, ...] = ()


class EarlierVerdict(Verdict):
    """What a trial had before it was graded again."""

    flags: tuple[str, ...]
    task_digest: str


class TrialResult(Verdict, Slot):
    """A line of run.jsonl."""

    stop: Stop = "fault"
    exit_code: int | None = None
    seconds: float | None = None
    model_seconds: float | None = None
    """The part of `seconds` in which a model call was waiting."""
    usage: Usage = Usage()
    carried_usage: Usage = Usage()
    """The part of `usage` that earlier attempts made, in the rounds that this one went on from."""
    judge_usage: Usage = Usage()
    driver_usage: Usage = Usage()
    rounds: tuple[Round, ...] = ()
    flags: tuple[str, ...] = ()
    agent_flags: tuple[str, ...] = ()
    """Those of `flags` that are not from grading."""
    scripted: bool = False
    protocol: str | None = None
    worker: str | None = None
    """The name of the cluster's worker that ran the agent."""
    task_digest: str = ""
    """Of the task and its judges, as they were when this was graded."""
    folder: str = ""
    earlier_attempts: tuple[EarlierAttempt, ...] = ()
    earlier_verdicts: tuple[EarlierVerdict, ...] = ()

    @property
    def counts(self) -> bool:
        """Whether it is in the rates. That the run's money ran out just then says nothing of the agent."""
        return not self.fault and self.stop != "budget_limit"


def grading_digest(task: str, judges: Sequence[Route]) -> str:
    return digest_of(task, [(judge.name, judge.base_url) for judge in judges]) if judges else task


class TaskRecord(Frozen):
    digest: str
    asked: str
    """The digest of all that its agents were told."""
    workspace: str
    has_reference: bool
    judges: tuple[Route, ...]
    environment: str
    image: str | None = None
    """The name of a ready-made one, if the task gives it."""
    limits: Limits
    suite: str = ""
    """The folders of its id or, if that has none, the name of the folder that holds it."""
    difficulty: str | None = None
    writable_system: bool = False
    """Whether its sandboxes had a writable root and the task's own user."""

    @property
    def grading(self) -> str:
        return grading_digest(self.digest, self.judges)


class AgentRecord(Frozen):
    adapter: str
    version: str
    args: tuple[str, ...]
    call: ArcCall | None = None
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
    """Empty for one that is a command alone."""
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
    requirements: str | None = None
    writable_system: bool = False
    env_allow: tuple[str, ...] = ()
    judge: dict[str, str] = {}
    repository: Repository | None = None


class RunMeta(Frozen):
    """run_meta.json."""

    format_version: int = FORMAT_VERSION
    started: str
    seed: int
    repeats: int
    jobs: int
    """0 for as many as a cluster's workers hold."""
    trials: int
    """In the whole plan. A run that is decided early needs fewer."""
    until_decided: bool = False
    scripted: bool
    versions: dict[str, str]
    git_hash: str | None
    config_hash: str
    isolation: Isolation
    """On a cluster, the client's: every worker enforced at least that."""
    workers: dict[str, Isolation] = {}
    network: Network
    mcp_servers: dict[str, str]
    """The digest of each that the run gave every task."""
    changed_on_resuming: tuple[str, ...] = ()
    regraded: tuple[str, ...] = ()
    request: Request
    entrants: tuple[tuple[str, str | None], ...]
    agents: dict[str, AgentRecord]
    models: dict[str, Route]
    driver: Route | None = None
    rounds: Bounds | None = None
    tasks: dict[str, TaskRecord]

    @property
    def has_scripted_judge(self) -> bool:
        return any(judge.scripted for task in self.tasks.values() for judge in task.judges)
