"""A worker's side of the run's budget: each model call waits for the client's word."""

import asyncio
import math
import secrets
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import asynccontextmanager, suppress

from trialbox.core.usage import Usage
from trialbox.gateway.allowance import Budget, LimitReachedError


class Tab(Budget):
    def __init__(self, tell: Callable[[], None]) -> None:
        super().__init__(math.inf, 0.0)
        self._tell, self._must_ask = tell, True
        self._calls: dict[str, tuple[Usage, Future[bool]]] = {}

    def __str__(self) -> str:
        return "the run's budget"

    @asynccontextmanager
    async def consent(self, most: Usage) -> AsyncIterator[None]:
        if not self._must_ask:
            yield
            return
        name, answer = secrets.token_hex(8), Future[bool]()
        self._calls[name] = most, answer
        self._tell()
        try:
            if not await asyncio.wrap_future(answer):
                raise LimitReachedError(self)
            yield
        finally:
            del self._calls[name]
            self._tell()

    def calls(self) -> dict[str, Usage]:
        return {name: most for name, (most, _) in self._calls.copy().items()}

    def hear(self, has_budget: bool, answers: Mapping[str, bool]) -> None:
        self._must_ask = has_budget
        for name, (_, answer) in self._calls.copy().items():
            if name in answers or not has_budget:
                with suppress(InvalidStateError):
                    answer.set_result(answers.get(name, True))

    def refuse_all(self) -> None:
        """With no one to ask, a trial ends as if the money had run out, and so is in no rate."""
        self.hear(self._must_ask, dict.fromkeys(self.calls(), False))
