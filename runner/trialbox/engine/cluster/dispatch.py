"""Hands a run's trials to its workers. Everything here runs on the client's loop."""

import asyncio
import math
from collections import Counter, deque
from collections.abc import Coroutine, Iterable
from typing import Any

from trialbox.core.results import Slot, TrialResult
from trialbox.engine.cluster.away import Away
from trialbox.engine.cluster.crew import Crew
from trialbox.engine.cluster.member import Member
from trialbox.engine.cluster.messages import Handover
from trialbox.engine.cluster.queues import Queues, block_of
from trialbox.engine.cluster.returns import Returns
from trialbox.engine.progress import Progress
from trialbox.engine.venue import Programme
from trialbox.settings import Settings


class Dispatch:
    def __init__(self, crew: Crew, programme: Programme, settings: Settings, progress: Progress) -> None:
        self._crew, self._programme, self._settings, self._progress = crew, programme, settings, progress
        self._meta, self._away, self._queues = programme.folder.meta(), Away(programme.folder), Queues()
        crew.record = self._away
        self._inherited = {handover.slot.order: handover for handover in crew.away.values()}
        self._seated: dict[asyncio.Task[None], tuple[Member | None, int]] = {}
        self._shown: set[int] = set()
        self._returns = Returns(crew, programme.folder, progress)
        ran = [result for result in programme.folder.results() if result.counts]
        self._queues.homes |= {block_of(result): result.worker for result in ran if result.worker}
        self._queues.homes |= {block_of(one.slot): one.worker for one in self._inherited.values()}

    async def carry_out(self) -> None:
        for batch in self._programme.batches:
            await self._run(batch)
        await self._run([handover.slot for handover in self._inherited.values()])

    async def wind_down(self, seconds: float) -> None:
        """Ends the trials in progress, and takes back what they had logged."""
        self._crew.stop()
        if self._seated:
            await asyncio.wait(self._seated, timeout=seconds)

    async def _run(self, batch: Iterable[Slot]) -> None:
        for slot in batch:
            if handover := self._inherited.pop(slot.order, None):
                self._seat(self._inherit(handover), slot, None)
            else:
                self._queues.add(slot)
        while True:
            for task in [task for task in self._seated if task.done()]:
                self._returns.returning.discard(self._seated.pop(task)[1])
                task.result()
            goes_on = self._queues and self._programme.goes_on() and not self._crew.is_stopping
            if not (self._seated or goes_on):
                return
            if goes_on:
                self._fill()
            await self._crew.change()

    def _seat(self, work: Coroutine[Any, Any, None], slot: Slot, member: Member | None) -> None:
        if slot.order not in self._shown:
            self._shown.add(slot.order)
            self._progress.started(slot)
        self._seated[task := self._crew.spawn(work)] = member, slot.order
        task.add_done_callback(lambda _: self._crew.stir())

    def _fill(self) -> None:
        """One trial for each worker in turn, so that a short plan is spread too."""
        self._queues.keep_only(self._crew.expects())
        load, behind, on_machine = Counter[Member](), Counter[Member](), Counter[str]()
        for seated, order in self._seated.values():
            if seated:
                (behind if order in self._returns.returning else load)[seated] += 1
        for member in self._crew.members.values():
            load[member] += member.inherited
            on_machine[member.offer.machine if member.offer else ""] += load[member]
        room = (self._settings.jobs or math.inf) - load.total()
        ready = [member for member in self._crew.members.values() if member.is_ready]
        self._enlist(ready)
        # Where seats are shared, a block that has begun goes before a new one.
        turns = deque(sorted(ready, key=lambda one: (not self._queues.waits_for(one.name), load[one])))
        while turns and room > 0:
            offer = (member := turns.popleft()).offer
            assert offer
            # A seat is free while its last trial is on its way back, but results must not fall further behind.
            has_seat = load[member] < offer.seats and behind[member] <= offer.seats
            fits = on_machine[offer.machine] < (offer.machine_seats or math.inf)
            if has_seat and fits and (slot := self._queues.take(member.name)):
                self._seat(self._hand_over(member, slot), slot, member)
                load[member] += 1
                on_machine[offer.machine] += 1
                room -= 1
                turns.append(member)

    def _enlist(self, members: Iterable[Member]) -> None:
        known = self._crew.known
        if new := {one.name: one.offer.isolation for one in members if one.offer and one.name not in known}:
            known |= new
            self._programme.folder.write_meta(self._meta.model_copy(update={"workers": known}))

    async def _hand_over(self, member: Member, slot: Slot) -> None:
        retries = self._settings.retries - self._returns.attempts[slot.order]
        handover = await asyncio.to_thread(self._away.hand_over, self._crew.brief.run, member.name, slot, retries)
        if self._crew.is_stopping:
            self._away.forget(handover)
            return
        self._crew.away[handover.ticket] = handover
        result, is_lost = await self._returns.see_through(member, handover)
        self._conclude(slot, result, again=is_lost and self._returns.attempts[slot.order] <= self._settings.retries)

    async def _inherit(self, handover: Handover) -> None:
        """As for any trial that is resumed, its retries are counted afresh."""
        result, _ = await self._returns.see_through(None, handover)
        del self._returns.attempts[handover.slot.order]
        self._conclude(handover.slot, result, again=not (result and result.counts))

    def _conclude(self, slot: Slot, result: TrialResult | None, again: bool) -> None:
        if again:
            if result and result.fault and not self._crew.is_stopping:
                self._progress.write(f"To be tried again: {slot.task}, {slot.agent}: {result.fault.message}")
            self._queues.add(slot)
        elif result:
            self._programme.finished(result)
