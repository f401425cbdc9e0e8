"""The workers that a run has at each moment. Everything here runs on the client's loop."""

import asyncio
import time
from collections.abc import Coroutine, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from trialbox.core.errors import InputError, Result
from trialbox.core.sandbox import Isolation
from trialbox.engine.cluster.away import Away
from trialbox.engine.cluster.line import Line
from trialbox.engine.cluster.member import Member
from trialbox.engine.cluster.messages import Brief, Handover, Setting, Status
from trialbox.engine.cluster.purse import Purse
from trialbox.engine.progress import Progress
from trialbox.engine.venue import StoppedError
from trialbox.sandbox.shipping.blobs import BlobFolder

GRACE = 5
"""For so many seconds a lost worker's trials wait for it, since its nanny may start it again."""
TRANSFERS = 16


def name_for(name: str, isolation: Isolation, known: Mapping[str, Isolation]) -> str:
    """Deployers number their workers, so a later cluster has the same names on other machines."""
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(one for one in names if known.get(one, isolation) == isolation)


class Crew:
    def __init__(
        self,
        line: Line,
        brief: Brief,
        blobs: BlobFolder,
        purse: Purse | None,
        inherited: Sequence[Handover],
        record: Away | None,
        progress: Progress,
    ) -> None:
        self.line, self.brief, self._blobs, self.purse, self._progress = line, brief, blobs, purse, progress
        self.members: dict[str, Member] = {}
        self.record = record
        self.away = {handover.ticket: handover for handover in inherited}
        self.known: dict[str, Isolation] = {}
        """The workers in the run's record."""
        self.setting: Setting | None = None
        self.is_stopping, self.transfers = False, asyncio.Semaphore(TRANSFERS)
        self._lost: dict[str, float] = {}
        self._is_over = False
        self._changed = asyncio.Event()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._watching: asyncio.Task[None] | None = None
        for handover in self.away.values():
            if purse:
                purse.count(handover.ticket, handover.usage)

    def blob(self, digest: str) -> Path | None:
        """Only what is part of the run, whatever a worker asks for."""
        if digest in self.brief.shipment.blobs:
            return self._blobs.path(digest)
        handover = next((one for one in self.away.values() if one.earlier == digest), None)
        return self.record.file(handover, ".tar") if handover and self.record else None

    def spawn(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        """Its error matters only to whoever waits for it."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: task.cancelled() or task.exception())
        return task

    def stir(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def change(self) -> None:
        """Raises StoppedError once the scheduler is gone."""
        assert self._watching
        if not self._watching.done():
            await self._changed.wait()
        if self._watching.done():
            self._watching.result()

    async def _watch(self) -> None:
        is_waiting = False
        try:
            while True:
                present = await self.line.addresses()
                for address, member in list(self.members.items()):
                    if address not in present:
                        member.life.cancel()
                    if member.life.done() and not (member.problem and address in present):
                        del self.members[address]
                if present - self.members.keys():
                    for address, name in (await self.line.names()).items():
                        self.members[address] = self.members.get(address) or Member(self, address, name)
                was_waiting, is_waiting = is_waiting, all(member.problem for member in self.members.values())
                if is_waiting and not was_waiting and (self.setting or not self.members):
                    self._progress.write("Waiting for a worker to join.")
                self.stir()
                await asyncio.sleep(1)
        except OSError:
            raise StoppedError("the cluster's scheduler no longer answers") from None
        finally:
            self.stir()

    async def assemble(self) -> Setting:
        """Returns when one worker is ready."""
        self._watching = self.spawn(self._watch())
        while not self.setting:
            if self.members and all(member.problem for member in self.members.values()):
                examples = {member.problem: member.name for member in self.members.values()}
                reasons = [f"{name}: {problem}" for problem, name in examples.items()]
                raise InputError("\n".join(["every worker of the cluster was refused.", *reasons[:10]]))
            await self.change()
        return self.setting

    def expects(self) -> set[str]:
        """The names of those that take trials, or soon will."""
        self._lost = {name: when for name, when in self._lost.items() if when + GRACE > time.monotonic()}
        return {member.name for member in self.members.values() if not (member.problem or member.gone)} | {*self._lost}

    async def holder_of(self, handover: Handover) -> Member | None:
        """A worker that is started again still has the trials that had ended. None if every worker has denied it."""
        while True:
            members = [member for member in self.members.values() if not member.gone]
            holder = next((one for one in members if one.status and handover.ticket in one.status.trials), None)
            may_return = handover.worker in self.expects() - {member.name for member in members}
            if holder or (all(member.status for member in members) and not may_return):
                return holder
            await self.change()

    def refuse(self, member: Member, problem: str) -> None:
        if not member.problem:
            member.problem = problem
            self._progress.write(f"Worker {member.name} is refused: {problem}")
            self.stir()

    def parted(self, member: Member) -> None:
        if self.purse:
            self.purse.write_off(member.address)
            self.answer_calls()
        if member.status and not member.problem and not self._is_over:
            self._lost[member.name] = time.monotonic()
            self._progress.write(f"Worker {member.name} was lost: {member.gone}.")
        self.stir()

    def heard(self, member: Member, status: Status, before: Status | None) -> None:
        if self.purse:
            for ticket in status.trials.keys() & self.away.keys():
                self.purse.count(ticket, status.trials[ticket].usage, status.dearest)
            self.purse.see(member.address, status.calls)
            self.answer_calls()
        if status.problem:
            self.refuse(member, status.problem)
        elif status.offer and not member.offer:
            self.setting = self.setting or status.offer.setting
            member.offer = offer = status.offer
            member.name = name_for(member.name, offer.isolation, self.known)
            if difference := offer.setting.difference_from(self.setting):
                self.refuse(member, difference)
            else:
                self._progress.write(f"Worker {member.name} joined: {offer.isolation.backend}, {offer.seats} at once")
        elif status.said and not member.offer and not self.setting:
            self._progress.preparing(f"{member.name}, {status.said}")
        if status.offer or not before or status.running != before.running:
            self.stir()

    def answer_calls(self) -> None:
        for address in self.purse.decide() if self.purse else ():
            self.members[address].stir()

    def stop(self) -> None:
        self.is_stopping = True
        for member in self.members.values():
            member.stir()

    async def disband(self) -> None:
        """Trials that were not stopped go on. A worker that is not told finds out by the silence."""
        present, self._is_over = [one for one in self.members.values() if one.status and not one.gone], True
        for task in (*self._tasks, *(member.life for member in self.members.values())):
            task.cancel()
        if leaving := [self.spawn(one.leave()) for one in present if self.is_stopping or not one.is_busy]:
            await asyncio.wait(leaving, timeout=0.3 if self.is_stopping else 5)
