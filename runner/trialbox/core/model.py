"""A model, and the way to it."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator

from trialbox.core.frozen import Frozen

WireName = Literal["chat", "responses", "messages"]
SCRIPTED = "scripted"


def _plain_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address like http://127.0.0.1:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("must hold no password or query, since it is saved with the run; put the key in a variable")
    return url.rstrip("/")


BaseUrl = Annotated[str, AfterValidator(_plain_url)]


class ModelEntry(Frozen):
    """A `[models.NAME]` table of the configuration."""

    model: str
    base_url: BaseUrl | None = None
    api_key_env: str | None = None
    speaks: tuple[WireName, ...] | None = None


class Route(Frozen):
    """A model with everything settled but the key itself, which never leaves the gateway."""

    label: str
    provider: str
    name: str
    base_url: str | None = None
    api_key_env: str | None = None
    speaks: tuple[WireName, ...]
    """The protocols that are passed through. Any other is translated."""
    scripted: bool = False
    """Whether the answers come from trialbox's scripted model, wherever that runs."""
    script: str | None = None
    """The built-in script of a `scripted/` model."""
