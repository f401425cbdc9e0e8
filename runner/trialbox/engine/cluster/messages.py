"""What a client and its workers say to each other.

Each message states how things stand, so one that is repeated or never answered does no harm.
"""

import hashlib
from functools import cache
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from pydantic import NonNegativeInt, StringConstraints

import trialbox
from trialbox import assets
from trialbox.core.agent import Agent
from trialbox.core.frozen import Frozen
from trialbox.core.limits import MB, Limits
from trialbox.core.model import Route
from trialbox.core.results import Slot
from trialbox.core.sandbox import Isolation, Root
from trialbox.core.shipment import Sha256, Shipment
from trialbox.core.usage import Usage

OPERATION, SUITE = "trialbox", "run"
PIECE = 4 * MB
HOLD_SECONDS = 20
"""For how long a worker with no news keeps back its answer."""
Token = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{16}$")]


@cache
def edition() -> str:
    """Two checkouts have one version, and may grade differently. A worker uses its own copy of a shipped adapter."""
    digest = hashlib.sha256()
    for folder in (Path(trialbox.__file__).parent, assets.ADAPTERS):
        for steps in sorted(path.relative_to(folder).parts for path in folder.rglob("*") if path.is_file()):
            if not any(step in ("_data", "__pycache__") or step.startswith(".") for step in steps):
                digest.update(folder.joinpath(*steps).read_bytes().replace(b"\r\n", b"\n"))
    return f"{version('trialbox')} (code {digest.hexdigest()[:10]}, LiteLLM {version('litellm')})"


class Brief(Frozen):
    """The run, with no key and no value of a variable that an agent gets."""

    run: Token
    choices: dict[str, Any]
    addresses: dict[str, str]
    """The client's variables that say which server or judge is meant."""
    judged_by: tuple[tuple[str, str], ...]
    """Each variable that wins over the run's judges, with what they have in its place."""
    passed: tuple[str, ...]
    """The names in env_allow that the client has set."""
    floor: Isolation
    shipment: Shipment
    agents: dict[str, Agent]
    entrants: tuple[tuple[str, str | None], ...]
    limits: dict[str, Limits]


class Setting(Frozen):
    """What a worker made of the brief. All must make the same of it."""

    routes: dict[str, Route]
    driver: Route | None
    judges: dict[str, tuple[Route, ...]]
    roots: tuple[tuple[str | None, str | None, Root], ...]
    passed: tuple[str, ...]
    """The names in env_allow that it has set."""

    def _models(self) -> list[Route]:
        return [*self.routes.values(), *chain(*self.judges.values()), *filter(None, [self.driver])]

    def difference_from(self, first: "Setting") -> str:
        """The variable that holds a key is each worker's own affair."""
        for own, theirs in zip(self._models(), first._models(), strict=False):
            for name, value in own:
                if name != "api_key_env" and value != (wanted := getattr(theirs, name)):
                    return f"the {name} of its model {own.label!r} is {value}, and the run's is {wanted}."
        if names := sorted({*self.passed} ^ {*first.passed}):
            return f"an agent is to get {', '.join(names)}, which only some workers have. Set it on all, or on none."
        return "" if self.roots == first.roots else "its environments are not the run's."


class Offer(Frozen):
    isolation: Isolation
    seats: int
    machine: str
    machine_seats: int | None
    """For all the workers of that machine together, unless its operator has set TRIALBOX_JOBS."""
    setting: Setting


class Underway(Frozen):
    usage: Usage = Usage()
    attempts: NonNegativeInt = 0
    line: str = ""
    size: NonNegativeInt | None = None
    """Of its parcel, once it has ended."""


class Handover(Frozen):
    run: Token
    ticket: Token
    worker: str
    slot: Slot
    retries: int
    first: int
    """The first attempt that is the worker's to write."""
    earlier: Sha256 | None
    """A parcel of the trial's folder so far."""
    usage: Usage = Usage()
    attempts: int = 1
    """This and `usage` are as last heard, and count if the worker is lost."""


class Orders(Frozen):
    run: Token
    seen: int = -1
    """The last status. The answer waits for a newer one."""
    has_offer: bool = False
    start: tuple[Handover, ...] = ()
    collected: tuple[Token, ...] = ()
    has_budget: bool = True
    answers: dict[str, bool] = {}
    """Whether the budget allows each model call."""
    pace: float = 0.0
    """The least seconds between two reports of usage or progress alone."""
    stop: bool = False
    leave: bool = False


class Status(Frozen):
    number: int
    said: str
    problem: str
    offer: Offer | None
    wanted: tuple[Sha256, ...]
    calls: dict[str, Usage]
    """The most that each can use, of the model calls that wait for the budget or are in flight."""
    dearest: float
    trials: dict[Token, Underway]

    @property
    def running(self) -> set[str]:
        return {ticket for ticket, one in self.trials.items() if one.size is None}


class Piece(Frozen):
    """Of a blob on its way to a worker, or of a parcel on its way back."""

    run: Token
    name: Sha256 | Token
    offset: NonNegativeInt
