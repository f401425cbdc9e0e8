"""One run on one worker, as the client sees it. It outlives the client for as long as it has trials in progress."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from trialbox.engine.cluster.boxes import Inbox, Outbox
from trialbox.engine.cluster.messages import HOLD_SECONDS, Brief, Orders, Status
from trialbox.engine.cluster.station import Station
from trialbox.engine.cluster.tab import Tab
from trialbox.settings import load_settings

PATIENCE = 10
"""After so many seconds with no word from it, the client is taken to be gone."""
SMALL_NEWS_SECONDS = 2


class Post:
    def __init__(self, brief: Brief, dask_worker: Any, turn: asyncio.Lock) -> None:
        """`turn` is held by the one run that the worker works for."""
        self._brief, self._worker, self._turn, settings = brief, dask_worker, turn, load_settings({})
        self._loop, self._stirred = asyncio.get_running_loop(), asyncio.Event()
        self._number, self._has_small_news = 0, False
        self._pace = self._last_news = 0.0
        self._attending, self._heard, self._leaving = 0, time.monotonic(), asyncio.Event()
        self.inbox, self.outbox = Inbox(settings.cache_dir, self._tell), Outbox(settings.cache_dir, brief.run)
        self._tab = Tab(self._tell)
        self._station = Station(
            brief, settings, dask_worker.state.nthreads, self.inbox, self.outbox, self._tab, self._tell
        )
        self.life = asyncio.create_task(self._live())

    def _tell(self, is_urgent: bool = True) -> None:
        """From any thread."""
        if not is_urgent:
            self._has_small_news = True
            return
        with suppress(RuntimeError):  # The worker has closed its loop.
            self._loop.call_soon_threadsafe(self._stir)

    def _stir(self) -> None:
        self._number, self._has_small_news = self._number + 1, False
        self._last_news = time.monotonic()
        self._stirred.set()
        self._stirred = asyncio.Event()

    @contextmanager
    def attended(self) -> Iterator[None]:
        self._attending += 1
        try:
            yield
        finally:
            self._attending, self._heard = self._attending - 1, time.monotonic()

    async def _live(self) -> None:
        working = asyncio.create_task(self._work())
        try:
            while not self._leaving.is_set() and self._worker.status.name not in ("closing", "closed", "failed"):
                if self._has_small_news and time.monotonic() > self._last_news + self._pace:
                    self._stir()
                if not self._attending and time.monotonic() > self._heard + PATIENCE:
                    self._tab.refuse_all()
                    if len(self._station.running) <= len(self.inbox.wanted()):  # None runs, or each waits for files.
                        break
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._leaving.wait(), SMALL_NEWS_SECONDS)
        finally:
            self._station.stop()
            self._stir()
            if not self._station.has_begun:
                working.cancel()
            await asyncio.wait([working])

    async def _work(self) -> None:
        if self._turn.locked():
            self._station.say("its turn: it is at work for another run")
        async with self._turn:
            await asyncio.wrap_future(self._station.begin())

    def goes_on_with(self, brief: Brief) -> bool:
        """For a client that resumes."""
        self._heard, station = time.monotonic(), self._station
        return not station.is_stopped and bool(station.running or (brief == self._brief and not station.problem))

    async def close(self) -> None:
        self._leaving.set()
        await asyncio.wait([self.life])

    async def exchange(self, orders: Orders) -> Status:
        station, self._pace = self._station, orders.pace
        self._tab.hear(orders.has_budget, orders.answers)
        self.outbox.drop(orders.collected)
        for handover in orders.start:
            station.start(handover)
        if orders.stop or orders.leave:
            station.stop()
        if orders.leave:
            self._leaving.set()
        elif orders.seen == self._number:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stirred.wait(), HOLD_SECONDS)
        # Other threads go on. A call's cost is counted before the call is taken off, and a trial is in the outbox
        # before it stops running, so reading in this order misses neither.
        calls, running = self._tab.calls(), station.running.copy()
        return Status(
            number=self._number,
            said=station.said,
            problem=station.problem,
            offer=None if orders.has_offer else station.offer,
            wanted=self.inbox.wanted(),
            calls=calls,
            dearest=self._tab.dearest,
            trials=running | self.outbox.ended.copy(),
        )
