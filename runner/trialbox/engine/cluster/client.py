"""The cluster as a run's venue. The client needs no key, and no way to the workers but the scheduler."""

import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from trialbox.core.errors import InputError
from trialbox.core.model import Route
from trialbox.core.results import RunMeta
from trialbox.core.task import Task
from trialbox.engine.bench import Bench
from trialbox.engine.cluster.address import checked
from trialbox.engine.cluster.away import Away
from trialbox.engine.cluster.boxes import blob_folder
from trialbox.engine.cluster.briefing import brief_of
from trialbox.engine.cluster.crew import Crew
from trialbox.engine.cluster.dispatch import Dispatch
from trialbox.engine.cluster.line import connect
from trialbox.engine.cluster.messages import SUITE, Setting
from trialbox.engine.cluster.purse import Purse
from trialbox.engine.judges import Judges
from trialbox.engine.progress import Progress
from trialbox.engine.provenance import describe_run
from trialbox.engine.selection import Selection
from trialbox.engine.shipping import pack
from trialbox.engine.venue import Programme, StoppedError
from trialbox.gateway.allowance import Budget
from trialbox.gateway.loop import BackgroundLoop
from trialbox.sandbox.choose import choose_backend
from trialbox.sandbox.shipping.blobs import BlobFolder
from trialbox.settings import Settings, variables
from trialbox.store.folder import RunFolder

HURRIED, UNHURRIED = 0.8, 10
"""The seconds for taking back trials that were stopped. Ctrl-C must end the program within two."""


class _Reported(Judges):
    """The workers' own, for the run's record."""

    def __init__(self, setting: Setting) -> None:
        self._of_task, self.driver = setting.judges, setting.driver

    def routes_of(self, task: Task) -> list[Route]:
        return list(self._of_task.get(task.ref.id, ()))


@dataclass
class Cluster:
    selection: Selection
    settings: Settings
    bench: Bench
    crew: Crew
    setting: Setting
    background: BackgroundLoop

    @property
    def jobs(self) -> int:
        """Until more workers join."""
        return self.settings.jobs or sum(one.offer.seats for one in [*self.crew.members.values()] if one.offer)

    def describe(self, run: Path) -> RunMeta:
        roots = {(task, agent): root for task, agent, root in self.setting.roots}
        jobs = self.settings.jobs or 0
        return describe_run(self.selection, self.settings, self.bench, self.setting.routes, roots, jobs, run)

    def carry_out(self, programme: Programme, progress: Progress) -> None:
        dispatch = Dispatch(self.crew, programme, self.settings, progress)
        try:
            self.background.run(dispatch.carry_out())
        except StoppedError:
            raise
        except BaseException as error:
            self.background.run(dispatch.wind_down(HURRIED if isinstance(error, KeyboardInterrupt) else UNHURRIED))
            raise
        finally:
            Away(programme.folder).tidy()


@contextmanager
def open_cluster(
    selection: Selection,
    settings: Settings,
    budget: Budget | None,
    earlier: RunFolder | None,
    progress: Progress,
    quote: Callable[[], None],
) -> Iterator[Cluster]:
    address, arguments = checked(settings.cluster or "")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    record = Away(earlier) if earlier else None
    inherited = record.outstanding() if record else []
    with ExitStack() as stack:
        background = stack.enter_context(closing(BackgroundLoop()))
        line = background.run(connect(address, arguments))
        stack.callback(lambda: background.run(line.close()))
        backend, isolation = stack.enter_context(choose_backend(settings, selection.private))
        quote()
        blobs, tasks = BlobFolder(blob_folder(settings.cache_dir)), list(selection.tasks.values())
        agents = list(selection.agents.values())
        shipment = pack(backend, isolation.machine, {SUITE: tasks}, agents, blobs, settings, progress.preparing)
        run = inherited[0].run if inherited else secrets.token_hex(8)
        brief = brief_of(run, selection, settings, variables(), isolation, shipment)
        crew = Crew(line, brief, blobs, Purse(budget) if budget else None, inherited, record, progress)
        crew.known |= earlier.meta().workers if earlier else {}
        stack.callback(lambda: background.run(crew.disband()))
        try:
            setting = background.run(crew.assemble())
        except StoppedError as error:
            raise InputError(f"{error}. Start it again.", "unreachable") from None
        bench = Bench(backend, isolation, settings.cache_dir, Path, _Reported(setting))
        yield Cluster(selection, settings, bench, crew, setting, background)
