"""The gateway, as the engine's threads see it. Each connection from a sandbox is handed to it."""

import asyncio
import os
import socket
import threading
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar
from urllib.request import getproxies

from trialbox.core.limits import Limits
from trialbox.core.model import Route, WireName
from trialbox.core.results import Stop
from trialbox.core.usage import Usage
from trialbox.gateway import asking, preflight
from trialbox.gateway.allowance import Budget, allowances_of
from trialbox.gateway.lease import Lease
from trialbox.gateway.ledger import Account
from trialbox.gateway.loop import BackgroundLoop
from trialbox.gateway.upstream import Connections, Upstream
from trialbox.gateway.wires import WIRES, Json

Result = TypeVar("Result")


def _unless_stopping(
    background: BackgroundLoop, stopping: threading.Event, work: Callable[[], Awaitable[Result]]
) -> Result:
    async def run() -> Result:
        if stopping.is_set():
            raise asyncio.CancelledError
        return await work()

    return background.run(run())


class TrialAccess:
    """One trial's way to its model."""

    def __init__(self, background: BackgroundLoop, lease: Lease, stopping: threading.Event) -> None:
        self._background, self._lease, self._stopping = background, lease, stopping
        self.token = lease.token

    def dial(self) -> socket.socket:
        ours, theirs = socket.socketpair()
        loop = self._background.loop
        asyncio.run_coroutine_threadsafe(loop.connect_accepted_socket(self._lease.server, ours), loop)
        return theirs

    def revoke(self) -> None:
        self._background.loop.call_soon_threadsafe(self._lease.revoke)

    def standing(self) -> Account:
        """So far."""
        return _unless_stopping(self._background, self._stopping, self._lease.standing)

    def settle(self) -> Account:
        return _unless_stopping(self._background, self._stopping, self._lease.settle)


class Gateway:
    def __init__(self, variables: Mapping[str, str], budget: Budget | None = None) -> None:
        if (proxies := getproxies()) and proxies.get("no") != "*":
            # A local model's calls and key must not go to the proxy. LiteLLM takes this only from the environment.
            bypass = ",".join(filter(None, (proxies.get("no"), "localhost,127.0.0.1,::1")))
            os.environ.update(no_proxy=bypass, NO_PROXY=bypass)
        self._variables, self._shared = variables, [budget] if budget else []
        self._background = BackgroundLoop()
        self._connections = self._background.run(_connect())
        self._stopping = threading.Event()

    def interrupt(self) -> None:
        """From now on no trial waits for a model."""
        self._stopping.set()
        self._background.interrupt()

    def _upstream(self, route: Route) -> Upstream:
        return Upstream(self._connections, route, self._variables)

    def check(self, route: Route, address_setting: str) -> Route:
        """Raises an InputError if the model does not answer."""
        return self._background.run(preflight.check(self._upstream(route), address_setting))

    def ask(self, route: Route, request: Json, spend: Callable[[Usage], None], who: str = "the judge") -> str:
        return _unless_stopping(
            self._background, self._stopping, lambda: asking.ask(self._upstream(route), request, spend, who)
        )

    def warm_up(self, route: Route, wire: WireName) -> None:
        """So that LiteLLM does not load on the first agent's clock."""
        self._background.run(self._upstream(route).rehearse(WIRES[wire]))

    def lease(
        self,
        route: Route,
        limits: Limits,
        on_limit: Callable[[Stop], object],
        log: Callable[[bytes], None],
        earlier: Account | None = None,
    ) -> TrialAccess:
        """`on_limit` must not block."""

        async def make() -> Lease:
            allowances = allowances_of(limits, earlier.usage if earlier else Usage())
            lease = Lease(self._upstream(route), [*allowances, *self._shared], on_limit, log)
            if earlier:
                lease.go_on_from(earlier)
            return lease

        return TrialAccess(self._background, self._background.run(make()), self._stopping)

    def close(self) -> None:
        self._background.run(self._connections.close())
        self._background.close()


async def _connect() -> Connections:
    return Connections()
