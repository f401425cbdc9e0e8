"""A signed-in session with the ARC-Bench platform. It repeats no request by itself."""

import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import httpx

from trialbox.core.errors import InputError
from trialbox.gateway.secrecy import Redactor
from trialbox.report.tables import printable
from trialbox.settings import variables

SESSION = "arcbench_session"


class DeniedError(InputError):
    """The platform understood a request and did not carry it out."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(f"the platform answered {status}: {detail}")
        self.status, self.detail = status, detail


class UnsettledError(Exception):
    """The request may or may not have been carried out, and may work later."""

    def __init__(self, message: str, pause: float | None = None) -> None:
        super().__init__(message)
        self.pause = pause


class BusyError(UnsettledError):
    """A 429."""


def api_address(url: str) -> str:
    """One spelling for each platform, since receipts are filed under it."""
    try:
        address = httpx.URL(url.strip())
    except httpx.InvalidURL as error:
        raise InputError(f"the platform's address is not valid: {error}") from None
    if address.scheme != "https" or not address.host:
        raise InputError("the platform's address must begin with https://, since it is sent a password and a key.")
    if address.userinfo or address.query or address.fragment:
        raise InputError("the platform's address must hold no user name, password, query or fragment.")
    return f"https://{address.netloc.decode().removesuffix(':443')}{address.path.rstrip('/') or '/api'}"


class Platform:
    def __init__(self, address: str, email: str, password: str, key: str = "") -> None:
        self.address, self.email = address, email
        self._password, self._key = password, Redactor(key, variables())
        self._client = httpx.Client(base_url=address, timeout=httpx.Timeout(120, connect=15), follow_redirects=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def sign_in(self, ask_code: Callable[[], str]) -> None:
        reply = self.call("POST", "/auth/login", json={"email": self.email, "password": self._password})
        if isinstance(reply, dict) and reply.get("verification_required"):
            self.call(
                "POST", "/auth/email/verify", json={"challenge_id": reply.get("challenge_id"), "code": ask_code()}
            )
        if not any(cookie.name == SESSION for cookie in self._client.cookies.jar):
            raise InputError(f"{self.address} gave no session. Check that it is the address of the platform's API.")

    def call(self, method: str, path: str, **request: Any) -> Any:
        try:
            response = self._client.request(method, path, **request)
        except httpx.RequestError as error:
            if _is_distrust(error):
                raise InputError(
                    f"{self.address}: {error}. If a private authority signed its certificate, set SSL_CERT_FILE."
                ) from None
            raise UnsettledError(f"no answer to {method} {path}: {self._shown(str(error) or 'timed out')}") from None
        status = response.status_code
        if response.is_success:
            with suppress(ValueError):
                return response.json()
            raise UnsettledError(f"the answer to {method} {path} is not JSON")
        detail = self._shown(_detail(response))[:500]
        if status == 429:
            pause = response.headers.get("retry-after", "")
            raise BusyError(f"the platform is busy: {detail}", int(pause) if pause.isdecimal() else None)
        if status >= 500 or status == 408:
            raise UnsettledError(f"{method} {path} got {status}: {detail}")
        raise DeniedError(status, detail)

    def without_key(self, text: str) -> str:
        return self._key.text(text)

    def _shown(self, error: str) -> str:
        return printable(Redactor(self._password, {}).error(self._key.error(error)))


def _is_distrust(error: BaseException | None) -> bool:
    if error is None or isinstance(error, ssl.SSLCertVerificationError):
        return error is not None
    return _is_distrust(error.__cause__ or error.__context__)


def _detail(response: httpx.Response) -> str:
    if response.is_redirect:
        return f"a redirect to {response.headers.get('location')}, which is not followed. Check the address."
    with suppress(ValueError, LookupError, TypeError):
        detail = response.json()["detail"]
        if isinstance(detail, list):  # Each of these also quotes the form, key and all.
            return "; ".join(f"{problem['loc'][-1]}: {problem['msg']}" for problem in detail)
        return str(detail)
    return response.reason_phrase
