"""The client's connections to the scheduler, which carries its messages to the workers."""

import asyncio
import pickle
import sys
from contextlib import suppress
from typing import Any

from distributed.core import ConnectionPool

from trialbox.core.errors import InputError
from trialbox.core.frozen import Frozen
from trialbox.engine.cluster import reception
from trialbox.engine.cluster.messages import HOLD_SECONDS, OPERATION

TRIES, ROSTER_SECONDS = 3, 30


class UnansweredError(Exception):
    """By a worker, though the scheduler answers."""


class ForgottenError(Exception):
    """The worker does not know this run. It was restarted, or had not heard from the client."""


class Line:
    def __init__(self, address: str, arguments: dict[str, Any]) -> None:
        if sys.platform == "linux":  # Each worker takes a connection or two.
            import resource

            resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        # A worker's errors come as text, since their classes may not load here.
        self._pool = ConnectionPool(limit=1 << 16, deserialize=False, connection_args=arguments)
        self._scheduler = self._pool(address)

    async def open(self) -> None:
        await self._pool.start()
        await asyncio.wait_for(self._scheduler.ncores(), ROSTER_SECONDS + 5)

    async def addresses(self) -> set[str]:
        """Raises OSError if the scheduler is gone."""
        with suppress(OSError):  # A connection may have gone stale.
            return set(await asyncio.wait_for(self._scheduler.ncores(), ROSTER_SECONDS))
        return set(await asyncio.wait_for(self._scheduler.ncores(), ROSTER_SECONDS))

    async def names(self) -> dict[str, str]:
        """By address. The answer is far longer than that of `addresses`."""
        known = await asyncio.wait_for(self._scheduler.identity(n_workers=-1), ROSTER_SECONDS)
        return {address: str(worker["name"]) for address, worker in known["workers"].items()}

    async def _send(self, worker: str, message: dict[str, Any]) -> Any:
        failures = 0
        while True:
            try:
                return await asyncio.wait_for(self._scheduler.proxy(worker=worker, msg=message), 2 * HOLD_SECONDS)
            except Exception as error:
                # A broken connection to the scheduler says nothing of the worker.
                failures += isinstance(error, TimeoutError) or not isinstance(error, OSError)
                if failures == TRIES:
                    raise UnansweredError(str(error) or "it does not answer") from None
                await asyncio.sleep(0.5)

    async def install(self, worker: str) -> None:
        await self._send(worker, {"op": "run", "function": pickle.dumps(reception.install)})

    async def ask(self, worker: str, verb: str, message: Frozen | None = None, data: bytes = b"") -> bytes:
        text = message.model_dump_json() if message else ""
        answer = await self._send(worker, {"op": OPERATION, "verb": verb, "text": text, "data": data})
        if answer is None:
            raise ForgottenError
        if not isinstance(answer, bytes):
            raise UnansweredError(str(answer))
        return answer

    async def close(self) -> None:
        await self._pool.close()


async def connect(address: str, arguments: dict[str, Any]) -> Line:
    line = Line(address, arguments)
    try:
        await line.open()
    except Exception as error:  # Another kind of server may answer anything.
        await line.close()
        fix = "Start `dask scheduler` there" + ", with certificates from one authority" * address.startswith("tls")
        why = type(error.__cause__ or error).__name__
        raise InputError(f"--cluster: no scheduler answers at {address} ({why}). {fix}.", "unreachable") from None
    return line
