"""Which addresses a client talks to. Whoever can reach a Dask scheduler can run any code on its workers."""

from typing import Any
from urllib.parse import urlsplit

from distributed import Security

from trialbox.core.errors import InputError
from trialbox.core.hosts import is_loopback

_VARIABLES = "DASK_DISTRIBUTED__COMM__TLS__CA_FILE, ..._TLS__CLIENT__CERT and ..._TLS__CLIENT__KEY"


def is_safe(address: str) -> bool:
    parts = urlsplit(address)
    return parts.scheme == "tls" or is_loopback(parts.hostname)


def checked(given: str) -> tuple[str, dict[str, Any]]:
    """The whole address, and Dask's arguments for connecting to it."""
    try:
        parts = urlsplit(given if "://" in given else f"tcp://{given}")
        if parts.scheme not in ("tcp", "tls") or not parts.hostname or not parts.port or "@" in parts.netloc:
            raise ValueError(given)
    except ValueError:
        raise InputError(
            "--cluster: give the scheduler's address, like tcp://127.0.0.1:8786 or tls://HOST:8786.", "bad_setting"
        ) from None
    if not is_safe(address := f"{parts.scheme}://{parts.netloc}"):
        raise InputError(
            f"--cluster: {address} is not on loopback, so it needs TLS. Start the scheduler and its workers with "
            f"certificates, as docs/cluster.md shows, and give tls://{parts.netloc}.",
            "bad_setting",
        )
    try:
        arguments: dict[str, Any] = Security().get_connection_args("client")
    except (OSError, ValueError) as error:
        raise InputError(f"--cluster: cannot use Dask's certificates: {error}. Check {_VARIABLES}.") from None
    if parts.scheme == "tls" and not arguments["ssl_context"]:
        raise InputError(f"--cluster: {address} needs certificates. Set {_VARIABLES}.", "bad_setting")
    if parts.scheme == "tcp" and arguments["require_encryption"]:
        raise InputError(f"--cluster: Dask's configuration requires encryption. Give tls://{parts.netloc}.")
    return address, arguments
