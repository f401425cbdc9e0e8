"""One run's work on one worker. It all happens in threads that do not keep the worker's process alive."""

import logging
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from trialbox.core.errors import InputError, whole
from trialbox.engine.cluster import briefing, parcel
from trialbox.engine.cluster.boxes import Inbox, Outbox
from trialbox.engine.cluster.messages import Brief, Handover, Offer, Underway
from trialbox.engine.cluster.offer import offer_of
from trialbox.engine.cluster.tab import Tab
from trialbox.engine.shipping import unpack
from trialbox.engine.trial import run_trial
from trialbox.engine.venue import Here, open_here
from trialbox.sandbox.choose import choose_backend
from trialbox.sandbox.presence import Presence
from trialbox.settings import Settings, variables
from trialbox.store.folder import RunFolder, trial_path, usage_in


class Station:
    def __init__(
        self,
        brief: Brief,
        own: Settings,
        threads: int,
        inbox: Inbox,
        outbox: Outbox,
        tab: Tab,
        tell: Callable[[bool], None],
    ) -> None:
        self._brief, self._own, self._most, self._tell = brief, own, threads, tell
        self._inbox, self._outbox, self._tab = inbox, outbox, tab
        self._presence = Presence(own.cache_dir)
        self._folder = RunFolder(own.cache_dir / "cluster" / "work" / self._presence.name / "run")
        self._stopped = threading.Event()
        self._here: Here | None = None
        self._tickets: set[str] = set()
        self._threads: list[threading.Thread] = []
        self._sent: set[tuple[Path, int, int]] = set()
        self.running: dict[str, Underway] = {}
        self.offer: Offer | None = None
        self.said = self.problem = ""
        self.has_begun = False

    def say(self, line: str) -> None:
        self.said = whole(line[:200])
        self._tell(False)

    @property
    def is_stopped(self) -> bool:
        return self._stopped.is_set()

    def stop(self) -> None:
        self._stopped.set()
        self._inbox.close()

    def begin(self) -> Future[None]:
        """The future ends when nothing of the run is left but its outbox."""
        self.has_begun, ended = True, Future[None]()

        def live() -> None:
            self._guarded(self._live)
            ended.set_result(None)

        threading.Thread(target=live, daemon=True).start()
        return ended

    def _guarded(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:
            if not self.is_stopped:
                is_plain = isinstance(error, InputError | OSError)
                self.problem = self.problem or whole(str(error) if is_plain else repr(error))
                logging.getLogger("distributed.trialbox").error("trialbox: %s", self.problem, exc_info=not is_plain)
                self._tell(True)

    def _live(self) -> None:
        brief, work = self._brief, self._folder.path.parent
        settings, known = briefing.settings_for(brief, self._own), briefing.variables_for(brief, variables())
        with choose_backend(settings) as (_, isolation):
            briefing.require_fit(brief, isolation)
        settings = settings.model_copy(update={"backend": isolation.backend})
        with ExitStack() as stack:
            stack.enter_context(self._presence.held())
            for dead in self._presence.dead_among({path.name for path in work.parent.glob("*")}):
                shutil.rmtree(work.parent / dead, ignore_errors=True)
            stack.callback(shutil.rmtree, work, ignore_errors=True)
            self._folder.path.mkdir(parents=True)
            holding = unpack(brief.shipment, self._inbox.fetch, work / "shipment")
            selection, logs_of = briefing.selection_for(brief, holding, settings), self._folder.reference
            here = stack.enter_context(
                open_here(selection, settings, known, self._tab, logs_of, self.say, holdings=[holding])
            )
            self._folder.write_meta(here.describe(self._folder.path))
            self._here, self.offer = here, offer_of(here, self._most)
            self._tell(True)
            self._stopped.wait()
            here.worker(self._folder).stop()
            for thread in self._threads:
                thread.join()

    def start(self, handover: Handover) -> None:
        """Once, however often it is asked for."""
        if self._here and not self.is_stopped and handover.ticket not in self._tickets:
            self._tickets.add(handover.ticket)
            self.running[handover.ticket] = Underway()
            (thread := threading.Thread(target=self._see_through, args=(self._here, handover), daemon=True)).start()
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]

    def _see_through(self, here: Here, handover: Handover) -> None:
        self._guarded(lambda: self._run(here, handover))
        self._guarded(lambda: self._deliver(handover))
        shutil.rmtree(self._folder.path / trial_path(handover.slot), ignore_errors=True)
        del self.running[handover.ticket]
        self._tell(True)

    def _run(self, here: Here, handover: Handover) -> None:
        ticket, trial, lock = handover.ticket, trial_path(handover.slot), threading.Lock()

        def note(**news: Any) -> None:
            with lock:
                attempts = len([*(self._folder.path / trial).glob("[0-9]*")]) - handover.first + 1
                self.running[ticket] = self.running[ticket].model_copy(update=news | {"attempts": max(0, attempts)})
            self._tell(False)

        if handover.earlier:
            earlier = self._inbox.fetch(handover.earlier)
            parcel.extract(earlier, self._folder.path, lambda name: parcel.is_open(name, trial, 1))
            self._inbox.discard(handover.earlier)
        worker = here.worker(self._folder, lambda _, line: note(line=whole(line[:200])))
        if here.models:
            models = here.models.overheard(lambda call: note(usage=self.running[ticket].usage + usage_in(call)))
            worker = replace(worker, models=models)
        run_trial(here.spec(handover.slot).model_copy(update={"retries": handover.retries}), worker)

    def _deliver(self, handover: Handover) -> None:
        """With the logs of the task's own checks that have not gone yet."""
        run, trial = self._folder.path, trial_path(handover.slot)
        files = parcel.files_in(run / trial, run)
        files = {name: path for name, path in files.items() if parcel.is_open(name, trial, handover.first)}
        for name, path in parcel.files_in(self._folder.reference(handover.slot.task), run).items():
            if (mark := (path, path.stat().st_size, path.stat().st_mtime_ns)) not in self._sent:
                self._sent.add(mark)
                files[name] = path
        self._outbox.keep(handover.ticket, files, self.running[handover.ticket])
