"""What is sent to the platform."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from trialbox.agents.arc.files import agent_root, entry_point, incomplete, missing_files
from trialbox.arc.keys import keys_in, known_secrets
from trialbox.arc.packing import MAX_BYTES
from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.tree import below
from trialbox.core.zips import read_zip

_RUNTIMES = {"main.py": "python", "index.js": "javascript", "index.ts": "typescript"}


def read_archive(path: Path, key: str, variables: Mapping[str, str]) -> tuple[bytes, str]:
    """Its content and its runtime, if it is fit to be sent."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Make its zip with `trialbox arc pack`.")
    tree = read_zip(path)
    files = below(tree, agent_root(tree, path))
    if missing_files(files):
        raise incomplete(files, path)
    if found := next(keys_in(tree, known_secrets({**variables, "API_KEY": key}, path)), None):
        raise InputError(f"{path}: {found}. Make the zip with `trialbox arc pack`.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: the platform takes {MAX_BYTES / 1e6:.0f} MB at most. Leave the large files out.")
    return path.read_bytes(), _RUNTIMES[entry_point(files) or "main.py"]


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
