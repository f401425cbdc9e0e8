"""Which hosts a sandbox may reach."""

import ipaddress
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_UNICAST = ipaddress.ip_network("2000::/3")


def split_host(authority: str) -> tuple[str, int | None]:
    """A name in lower case and ASCII, or an address, and the port. Raises ValueError if it is anything else."""
    with suppress(ValueError):
        return str(ipaddress.IPv6Address(authority)), None
    parts = urlsplit(f"//{authority}")
    if parts.netloc != authority or "@" in authority or parts.port == 0:
        raise ValueError
    host = (parts.hostname or "").removesuffix(".")
    with suppress(ValueError):
        return str(ipaddress.ip_address(host)), parts.port
    if not re.fullmatch(r"\*|(\*\.)?[\w-]+(\.[\w-]+)*", host := host.encode("idna").decode()):
        raise ValueError
    return host, parts.port


def _rule(text: str) -> str:
    try:
        host, port = split_host(text.strip())
    except ValueError:
        raise ValueError(
            f"{text!r} is not a host. Write NAME, NAME:PORT, *.DOMAIN or *, with no scheme or path"
        ) from None
    return (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")


HostRule = Annotated[str, AfterValidator(_rule)]


def reach(rules: Iterable[str], host: str, port: int) -> Literal["named", "wildcard"] | None:
    """A host that is named may have any address. One that only a wildcard matches must have public ones."""
    patterns = [pattern for pattern, only in map(split_host, rules) if only in (None, port)]
    if host in patterns and "*" not in host:
        return "named"
    return "wildcard" if any(pattern[0] == "*" and host.endswith(pattern[1:]) for pattern in patterns) else None


def is_public(text: str) -> bool:
    """An IPv6 address that stands for an IPv4 one is judged as that."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(address.packed[12:]) if address in _NAT64 else address.ipv4_mapped
        if inner := inner or address.sixtofour:
            return is_public(str(inner))
        return address in _UNICAST and address.is_global and not address.teredo
    return address.is_global and not address.is_multicast and address.packed[:3] != b"\xc0\0\0"


def is_loopback(host: str | None) -> bool:
    """No name but localhost is looked up: what it leads to could change."""
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    return False
