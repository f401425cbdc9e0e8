"""A model, and the way to it."""

from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from trialbox.core.frozen import Frozen
from trialbox.core.price import GivenPrice, Price

WireName = Literal["chat", "responses", "messages", "gemini"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Temperature = Annotated[float, Field(ge=0, le=2)]
TopP = Annotated[float, Field(gt=0, le=1)]
OutputTokens = Annotated[int, Field(ge=16)]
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
    price: GivenPrice | None = None


class Sampling(Frozen):
    """What the gateway puts in place of every agent's own choice."""

    reasoning_effort: Effort | None = None
    temperature: Temperature | None = None
    top_p: TopP | None = None
    max_output_tokens: OutputTokens | None = None

    def __bool__(self) -> bool:
        return any(value is not None for _, value in self)

    @property
    def displaces_samplers(self) -> bool:
        """Whether all of an agent's own are taken out. They would still differ, and many reasoning models take none."""
        return (self.reasoning_effort, self.temperature, self.top_p) != (None, None, None)


class Route(Frozen):
    """A model with everything settled but the key itself, which never leaves the gateway."""

    label: str
    provider: str
    name: str
    base_url: str | None = None
    api_key_env: str | None = None
    speaks: tuple[WireName, ...]
    """The protocols that are passed through. Any other is translated."""
    price: Price | None = None
    sampling: Sampling = Sampling()
    thinking: dict[str, Any] = {}
    """The reasoning effort in the provider's own terms, where those depend on the model."""
    context: int | None = None
    """The tokens that a request may have, if its server or LiteLLM's table says."""
    scripted: bool = False
    """Whether the answers come from trialbox's scripted model, wherever that runs."""
    script: str | None = None
    """The built-in script of a `scripted/` model."""
