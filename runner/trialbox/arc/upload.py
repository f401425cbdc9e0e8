"""What is sent to the platform."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from trialbox.core.frozen import digest_of


@dataclass(frozen=True)
class Upload:
    content: bytes = field(repr=False)
    runtime: str
    task: str
    name: str
    api_key: str = field(repr=False)
    catalog: str | None = None
    model: str | None = None
    base_url: str | None = None

    @cached_property
    def _terms(self) -> dict[str, str]:
        """What makes a run another run. A competition's tasks share one submission."""
        competition, is_of_one, _ = self.task.partition("--")
        catalog = self.catalog or ("competition" if is_of_one else "playground")
        target = {"competition_id": competition} if catalog == "competition" else {"requirement_id": self.task}
        given = {"model": self.model, "model_name": self.model, "base_url": self.base_url}
        return {"runtime": self.runtime, "catalog": catalog} | target | {key: one for key, one in given.items() if one}

    @property
    def form(self) -> dict[str, str]:
        return self._terms | {"agent_source": "upload", "display_name": self.name, "api_key": self.api_key}

    @cached_property
    def file_name(self) -> str:
        """The platform keeps it with each run."""
        return f"agent-{digest_of(hashlib.sha256(self.content).hexdigest(), self._terms)}.zip"

    @property
    def digest(self) -> str:
        """With the key, so that a corrected one is uploaded."""
        return digest_of(self.file_name, self.api_key)
