"""The one way out of a sandbox: an HTTP proxy, in the runner, to the hosts that a run allows."""

import base64
import json
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from trialbox.core.background import in_thread
from trialbox.core.hosts import is_public, reach, split_host
from trialbox.sandbox.host.port import join

MAX_HEAD, CONNECT_SECONDS = 1 << 16, 20
_OURS = (b"host", b"connection", b"keep-alive", b"proxy-connection", b"proxy-authorization")


class _RefusalError(Exception):
    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Proxy:
    """For one sandbox."""

    def __init__(self, rules: Sequence[str], log: Callable[[bytes], None]) -> None:
        self._rules, self._log = rules, log
        self._open: set[socket.socket] | None = set()
        self._lock = threading.Lock()

    def dial(self) -> socket.socket:
        ours, theirs = socket.socketpair()
        in_thread(self._serve, ours)
        return theirs

    def close(self) -> None:
        with self._lock:
            for end in self._open or ():
                with suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)
            self._open = None

    def _own(self, stack: ExitStack, end: socket.socket) -> socket.socket:
        def forget() -> None:
            with self._lock:
                (self._open or set()).discard(end)

        stack.enter_context(end)
        with self._lock:
            if self._open is None:
                raise ConnectionAbortedError
            self._open.add(end)
        stack.callback(forget)
        return end

    def _note(self, host: str, port: int, refusal: str | None) -> None:
        with self._lock:
            if self._open is not None:
                self._log(json.dumps({"host": host[:300], "port": port, "refusal": refusal}).encode() + b"\n")

    def _serve(self, client: socket.socket) -> None:
        host, port = "", 0
        with suppress(OSError), ExitStack() as stack:
            self._own(stack, client)
            try:
                head, rest = _head(client)
                (method, target, version), headers = head[0].decode().split(" "), head[1:]
                url = urlsplit(f"//{target}" if method == "CONNECT" else target)
                if method != "CONNECT" and url.scheme != "http":
                    raise ValueError
                host, given = split_host(url.netloc)
                address = self._address(host, port := given or 80)
                outer = None if proxy_bypass(host) else getproxies().get("https" if method == "CONNECT" else "http")
                server = self._own(stack, _connect(outer, address, port))
            except (ValueError, _RefusalError) as error:
                refusal = (
                    error
                    if isinstance(error, _RefusalError)
                    else _RefusalError("400 Bad Request", "not a proxy request")
                )
                self._note(host, port, str(refusal))
                client.sendall(f"HTTP/1.1 {refusal.status}\r\nConnection: close\r\n\r\ntrialbox: {refusal}\n".encode())
                return
            self._note(host, port, None)
            where = f"[{address[0]}]:{port}" if ":" in address[0] else f"{address[0]}:{port}"
            if method == "CONNECT" and not outer:
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                # The Host line is ours, so that a shared server cannot be asked for another of its sites.
                path = (f"http://{where}" if outer else "") + (url.path or "/") + f"?{url.query}" * bool(url.query)
                lines = [f"{method} {where if method == 'CONNECT' else path} {version}", f"Host: {url.netloc}"]
                lines += ["Connection: close"] * (method != "CONNECT") + _credentials(outer)
                kept = (line for line in headers if line.partition(b":")[0].strip().lower() not in _OURS)
                server.sendall(b"\r\n".join((*map(str.encode, lines), *kept, b"", b"")))
            server.sendall(rest)
            join(client, server)

    def _address(self, host: str, port: int) -> list[str]:
        """What to connect to. A wildcard's name is resolved once, here, so that it cannot then be pointed elsewhere."""
        if not (how := reach(self._rules, host, port)):
            raise _RefusalError("403 Forbidden", f"{host}:{port} is not among the allowed hosts")
        if how == "named":
            return [host]
        try:
            found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except OSError as error:
            raise _RefusalError("502 Bad Gateway", f"{host} has no address: {error}") from None
        if not all(map(is_public, found)) or any(map(_is_this_machine, found)):
            raise _RefusalError("403 Forbidden", f"{host} is a local or private address, which no wildcard reaches")
        return found


def _head(client: socket.socket) -> tuple[list[bytes], bytes]:
    data = b""
    while b"\r\n\r\n" not in data:
        if len(data) > MAX_HEAD:
            raise ValueError
        if not (more := client.recv(MAX_HEAD)):
            raise ConnectionAbortedError
        data += more
    head, _, rest = data.partition(b"\r\n\r\n")
    return head.splitlines() or [b""], rest


def _is_this_machine(address: str) -> bool:
    import psutil

    return any(own.address == address for listed in psutil.net_if_addrs().values() for own in listed)


def _connect(outer: str | None, addresses: Sequence[str], port: int) -> socket.socket:
    """To the first address that answers, or to the proxy that this machine itself must go through."""
    through = urlsplit(outer if "//" in outer else f"//{outer}") if outer else None
    problem: OSError | None = None
    for place in [(through.hostname, through.port or 80)] if through else [(address, port) for address in addresses]:
        try:
            server = socket.create_connection(place, CONNECT_SECONDS)
        except OSError as error:
            problem = error
            continue
        server.settimeout(None)
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return server
    raise _RefusalError("502 Bad Gateway", f"{addresses[0]}:{port} cannot be reached: {problem}")


def _credentials(outer: str | None) -> list[str]:
    user, at, _ = (outer or "").rpartition("//")[2].rpartition("@")
    return [f"Proxy-Authorization: Basic {base64.b64encode(unquote(user).encode()).decode()}"] if at else []
