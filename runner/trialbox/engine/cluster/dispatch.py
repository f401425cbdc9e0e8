"""Hands a run's trials to its workers, and takes them back. Everything here runs on the client's loop."""

import asyncio
import math
from collections import Counter, defaultdict, deque
from collections.abc import Coroutine, Iterable
from typing import Any

from trialbox.core.errors import InputError
from trialbox.core.results import Slot, TrialResult
from trialbox.engine.cluster.away import Away
from trialbox.engine.cluster.crew import Crew
from trialbox.engine.cluster.member import LostError, Member
from trialbox.engine.cluster.messages import Handover, Underway
from trialbox.engine.cluster.queues import Block, Queues, block_of
from trialbox.engine.progress import Progress
from trialbox.engine.venue import Programme
from trialbox.settings import Settings


class Dispatch:
    def __init__(self, crew: Crew, programme: Programme, settings: Settings, progress: Progress) -> None:
        self._crew, self._programme, self._settings, self._progress = crew, programme, settings, progress
        self._meta, self._away, self._queues = programme.folder.meta(), Away(programme.folder), Queues()
        crew.record = self._away
        self._inherited = {handover.slot.order: handover for handover in crew.away.values()}
        self._places: dict[Block, set[str | None]] = defaultdict(set)
        self._seated: dict[asyncio.Task[None], tuple[Member | None, int]] = {}
        self._returning: set[int] = set()
        self._shown: set[int] = set()
        self._attempts: Counter[int] = Counter()
        ran = [result for result in programme.folder.results() if result.counts]
        for result in ran:
            self._places[block_of(result)].add(result.worker)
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
                self._returning.discard(self._seated.pop(task)[1])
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
        seated = [(member, order) for member, order in self._seated.values() if member]
        load, on_machine = Counter(member for member, order in seated if order not in self._returning), Counter[str]()
        # A seat is free while its last trial is on its way back, but results must not fall further behind than that.
        behind = Counter(member for member, order in seated if order in self._returning)
        for member in self._crew.members.values():
            load[member] += member.inherited
            on_machine[member.offer.machine if member.offer else ""] += load[member]
        room = (self._settings.jobs or math.inf) - load.total()
        turns = deque(sorted((one for one in self._crew.members.values() if one.is_ready), key=load.__getitem__))
        self._enlist(turns)
        while turns and room > 0:
            offer = (member := turns.popleft()).offer
            assert offer
            is_free = load[member] < offer.seats and behind[member] <= offer.seats
            if (
                is_free
                and on_machine[offer.machine] < (offer.machine_seats or math.inf)
                and (slot := self._queues.take(member.name))
            ):
                self._seat(self._hand_over(member, slot), slot, member)
                load[member], on_machine[offer.machine], room = (
                    load[member] + 1,
                    on_machine[offer.machine] + 1,
                    room - 1,
                )
                turns.append(member)

    def _enlist(self, members: Iterable[Member]) -> None:
        known = self._meta.workers
        if new := {one.name: one.offer.isolation for one in members if one.offer and one.name not in known}:
            self._meta = self._meta.model_copy(update={"workers": known | new})
            self._programme.folder.write_meta(self._meta)

    async def _hand_over(self, member: Member, slot: Slot) -> None:
        retries = self._settings.retries - self._attempts[slot.order]
        handover = await asyncio.to_thread(self._away.hand_over, self._crew.brief.run, member.name, slot, retries)
        if self._crew.is_stopping:
            self._away.forget(handover)
            return
        self._crew.away[handover.ticket] = handover
        result, is_lost = await self._see_through(member, handover)
        self._conclude(slot, result, again=is_lost and self._attempts[slot.order] <= self._settings.retries)

    async def _inherit(self, handover: Handover) -> None:
        """As for any trial that is resumed, its retries are counted afresh."""
        result, _ = await self._see_through(None, handover)
        del self._attempts[handover.slot.order]
        self._conclude(handover.slot, result, again=not (result and result.counts))

    def _conclude(self, slot: Slot, result: TrialResult | None, again: bool) -> None:
        if result and result.counts:
            self._places[block_of(slot)].add(result.worker)
        if again:
            if result and result.fault and not self._crew.is_stopping:
                self._progress.write(f"To be tried again: {slot.task}, {slot.agent}: {result.fault.message}")
            self._queues.add(slot)
        elif result:
            self._programme.finished(result)

    async def _see_through(self, member: Member | None, handover: Handover) -> tuple[TrialResult | None, bool]:
        """Its result, unless it was cut off, and whether it was lost. With no member, it is with one already."""
        crew, slot, ticket, folder = self._crew, handover.slot, handover.ticket, self._programme.folder
        before, is_lost = folder.spent(slot) if crew.purse else 0.0, False
        try:
            result = await self._await_return(member, handover)
            if member and not result and not crew.is_stopping:
                raise LostError(member.problem or "it ended the trial with no result")
        except LostError as error:
            self._attempts[slot.order] += crew.away[ticket].attempts
            result, is_lost = await asyncio.to_thread(self._away.lose, crew.away[ticket], str(error)), True
        del crew.away[ticket]
        if crew.purse:
            crew.purse.settle(ticket, folder.spent(slot) - before)
            crew.answer_calls()
        return result, is_lost

    async def _await_return(self, member: Member | None, handover: Handover) -> TrialResult | None:
        loss = LostError("no worker has the trial")
        if member:
            try:
                return await self._collect(member, handover, is_new=True)
            except LostError as error:
                loss = error
        if holder := await self._crew.holder_of(handover):
            return await self._collect(holder, handover, is_new=False)
        raise loss

    async def _collect(self, member: Member, handover: Handover, is_new: bool) -> TrialResult | None:
        away, ticket, last = self._crew.away, handover.ticket, Underway()
        async for news in member.follow(handover, is_new):
            if news.line != last.line:
                self._progress.advanced(handover.slot, news.line)
            if (last := news).usage != away[ticket].usage:
                away[ticket] = handover.model_copy(update={"usage": news.usage, "attempts": max(1, news.attempts)})
                await asyncio.to_thread(self._away.note, away[ticket])
        self._returning.add(handover.slot.order)
        self._crew.stir()
        await member.fetch(ticket, last.size or 0, self._away.file(handover, ".back"))
        try:
            return await asyncio.to_thread(self._away.take_back, handover, {*self._places[block_of(handover.slot)]})
        except InputError as error:
            self._crew.refuse(member, f"what it sent back was not taken: {error}.")
            raise LostError(member.problem) from None
