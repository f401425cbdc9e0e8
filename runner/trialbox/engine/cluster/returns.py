"""Follows each trial that is with a worker until it is back in the run folder, or recorded as lost."""

import asyncio
from collections import Counter

from trialbox.core.errors import InputError
from trialbox.core.results import TrialResult
from trialbox.engine.cluster.away import Away
from trialbox.engine.cluster.crew import Crew
from trialbox.engine.cluster.member import LostError, Member
from trialbox.engine.cluster.messages import Handover, Underway
from trialbox.engine.progress import Progress
from trialbox.store.folder import RunFolder


class Returns:
    def __init__(self, crew: Crew, folder: RunFolder, progress: Progress) -> None:
        self._crew, self._folder, self._progress, self._away = crew, folder, progress, Away(folder)
        self.attempts: Counter[int] = Counter()
        """Those of each trial that were lost."""
        self.returning: set[int] = set()
        """The trials that have ended, and are on their way back."""

    async def see_through(self, member: Member | None, handover: Handover) -> tuple[TrialResult | None, bool]:
        """Its result, unless it was cut off, and whether it was lost. With no member, it is with one already."""
        crew, slot, ticket, folder = self._crew, handover.slot, handover.ticket, self._folder
        before, is_lost = folder.spent(slot) if crew.purse else 0.0, False
        try:
            result = await self._await_return(member, handover)
            if member and not result and not crew.is_stopping:
                raise LostError(member.problem or "it ended the trial with no result")
        except LostError as error:
            self.attempts[slot.order] += crew.away[ticket].attempts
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
        self.returning.add(handover.slot.order)
        self._crew.stir()
        await member.fetch(ticket, last.size or 0, self._away.file(handover, ".back"))
        try:
            return await asyncio.to_thread(self._away.take_back, handover)
        except InputError as error:
            self._crew.refuse(member, f"what it sent back was not taken: {error}.")
            raise LostError(member.problem) from None
