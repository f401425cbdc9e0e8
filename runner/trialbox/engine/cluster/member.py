"""One worker, as the client sees it. Everything here runs on the client's loop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from trialbox.engine.cluster.address import is_safe
from trialbox.engine.cluster.boxes import read_piece
from trialbox.engine.cluster.line import ForgottenError, UnansweredError
from trialbox.engine.cluster.messages import PIECE, Handover, Offer, Orders, Piece, Status, Underway, edition

if TYPE_CHECKING:
    from trialbox.engine.cluster.crew import Crew

REPORTS_A_SECOND = 100


class LostError(Exception):
    """A trial's worker no longer has it."""


class Member:
    def __init__(self, crew: "Crew", address: str, name: str) -> None:
        self._crew, self._line, self._run, self.address, self.name = crew, crew.line, crew.brief.run, address, name
        self.offer: Offer | None = None
        self.status: Status | None = None
        self.problem, self.gone = "", ""
        self._stirred, self._had = asyncio.Event(), set[str]()
        self._unsent: dict[str, Handover] = {}
        self._followed: dict[str, asyncio.Queue[Underway | LostError]] = {}
        self._sending: dict[str, asyncio.Task[None]] = {}
        self.life = asyncio.create_task(self._live())

    @property
    def is_ready(self) -> bool:
        return bool(self.offer and not self.problem and not self.gone)

    @property
    def is_busy(self) -> bool:
        return bool(self._unsent or (self.status and self.status.running))

    @property
    def inherited(self) -> int:
        """How many trials it is running that it had when it joined."""
        return len(self._had.intersection(self.status.running)) if self._had and self.status else 0

    def stir(self) -> None:
        """Its orders have changed."""
        self._stirred.set()

    async def _live(self) -> None:
        why = "it left the cluster"
        try:
            while await self._greet():
                try:
                    await self._line.ask(self.address, "join", self._crew.brief)
                    while True:
                        await self._exchange()
                except ForgottenError:
                    self.offer = self.status = None
                    self._stop_sending()
        except (UnansweredError, ValidationError) as error:
            why = str(error) if isinstance(error, UnansweredError) else "its answer cannot be read"
            if not self.status or isinstance(error, ValidationError):
                self._crew.refuse(self, why)
        finally:
            self.gone = why
            for queue in self._followed.values():
                queue.put_nowait(LostError(why))
            self._stop_sending()
            self._crew.parted(self)

    def _stop_sending(self) -> None:
        while self._sending:
            self._sending.popitem()[1].cancel()

    async def _greet(self) -> bool:
        if not is_safe(self.address):
            self._crew.refuse(self, f"{self.address} is not on loopback, and has no TLS.")
            return False
        try:
            await self._line.install(self.address)
            theirs = (await self._line.ask(self.address, "edition")).decode(errors="replace")
        except (UnansweredError, ForgottenError) as error:
            raise UnansweredError(
                f"it cannot load trialbox {edition()}, or the scheduler cannot reach it: {error}"
            ) from None
        if theirs != edition():
            self._crew.refuse(self, f"it has trialbox {theirs}, and this is {edition()}. Install the same on both.")
        return theirs == edition()

    def orders(self) -> Orders:
        crew, status = self._crew, self.status
        trials = status.trials if status else {}
        return Orders(
            run=self._run,
            seen=status.number if status else -1,
            has_offer=bool(self.offer),
            start=tuple(self._unsent.values()) if status else (),
            collected=tuple(ticket for ticket in trials if ticket not in crew.away),
            has_budget=bool(crew.purse),
            answers=crew.purse.answers(self.address) if crew.purse else {},
            pace=len(crew.members) / REPORTS_A_SECOND,
            stop=crew.is_stopping,
        )

    async def _exchange(self) -> None:
        """New orders do not wait for the answer to the last, which is then dropped."""
        self._stirred.clear()
        orders, is_first = self.orders(), not self.status
        asking = self._crew.spawn(self._line.ask(self.address, "exchange", orders))
        stirred = self._crew.spawn(self._stirred.wait())
        await asyncio.wait((asking, stirred), return_when=asyncio.FIRST_COMPLETED)
        stirred.cancel()
        if not asking.done():
            return
        status = Status.model_validate_json(asking.result())
        if is_first and status.running - self._crew.away.keys():
            # It was given up for lost, and its trials are now another's.
            await self.leave()
            raise ForgottenError
        # One that was on its way when the worker forgot the run may have begun, so it is not sent again.
        for ticket in list(self._unsent) if is_first else [handover.ticket for handover in orders.start]:
            self._unsent.pop(ticket, None)
        before, self.status, self._had = self.status, status, status.running if is_first else self._had
        for ticket, queue in self._followed.items():
            if ticket not in status.trials and ticket not in self._unsent:
                queue.put_nowait(LostError(status.problem or "it no longer has the trial"))
            elif ticket in status.trials and not (before and before.trials.get(ticket) == status.trials[ticket]):
                queue.put_nowait(status.trials[ticket])
        self._sending = {digest: task for digest, task in self._sending.items() if not task.done()}
        for digest in set(status.wanted).difference(self._sending):
            self._sending[digest] = self._crew.spawn(self._send(digest))
        self._crew.heard(self, status, before)
        if not status.calls and self._followed.keys() & status.trials.keys() - status.running:
            with suppress(TimeoutError):  # One has ended, so the next is about to be ordered. That saves a message.
                await asyncio.wait_for(self._stirred.wait(), 0.05)

    async def _send(self, digest: str) -> None:
        path, offset = self._crew.blob(digest), 0
        try:
            if not path:
                raise UnansweredError("it asks for a file that is no part of this run")
            while self.status and digest in self.status.wanted:
                async with self._crew.transfers:
                    data = await asyncio.to_thread(read_piece, path, offset)
                    await self._line.ask(self.address, "put", Piece(run=self._run, name=digest, offset=offset), data)
                if len(data) < PIECE:
                    return
                offset += PIECE
        except (UnansweredError, OSError) as error:
            self._crew.refuse(self, str(error))
            self.life.cancel()

    async def follow(self, handover: Handover, is_new: bool) -> AsyncIterator[Underway]:
        """The last has its parcel's size."""
        ticket = handover.ticket
        known = self.status.trials.get(ticket) if self.status else None
        if self.gone or not (is_new or known):
            raise LostError(self.gone or "it no longer has the trial")
        queue = self._followed[ticket] = asyncio.Queue[Underway | LostError]()
        if known:
            queue.put_nowait(known)
        else:
            self._unsent[ticket] = handover
            self.stir()
        try:
            while isinstance(news := await queue.get(), Underway):
                yield news
                if news.size is not None:
                    return
            raise news
        finally:
            del self._followed[ticket]

    async def fetch(self, ticket: str, size: int, path: Path) -> None:
        async def download() -> None:
            with path.open("wb") as file:
                for offset in range(0, size, PIECE):
                    async with self._crew.transfers:
                        piece = Piece(run=self._run, name=ticket, offset=offset)
                        data = await self._line.ask(self.address, "get", piece)
                        await asyncio.to_thread(file.write, data[:PIECE])

        await asyncio.wait((task := self._crew.spawn(download()), self.life), return_when=asyncio.FIRST_COMPLETED)
        if task.cancel() or isinstance(task.exception(), UnansweredError | ForgottenError):
            raise LostError(self.gone or "it did not send the trial's files")
        task.result()

    async def leave(self) -> None:
        await self._line.ask(self.address, "exchange", self.orders().model_copy(update={"leave": True, "start": ()}))
