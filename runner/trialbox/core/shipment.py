"""Tasks, adapters and their images, packed for another machine. Bundles and clusters both carry this."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, NonNegativeInt, StringConstraints

from trialbox.core.frozen import Frozen, digest_of

Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class Blob(Frozen):
    """A tar archive, compressed with zstd."""

    digest: Sha256
    """Of the compressed file, which has this name."""
    size: NonNegativeInt
    """Before compression."""


class _Settings(Frozen, extra="ignore"):
    Env: list[Annotated[str, StringConstraints(pattern="=")]] | None = None
    User: str | None = None
    WorkingDir: str | None = None
    Labels: dict[str, str] | None = None


class _Configuration(Frozen, extra="ignore"):
    config: _Settings | None = None


def _readable(text: str) -> str:
    _Configuration.model_validate_json(text)
    return text


class PackedImage(Frozen):
    id: str
    """What it was called where it was made. Runs record that, on every backend."""
    title: str
    config: Annotated[str, AfterValidator(_readable)]
    """Its OCI configuration, byte for byte."""
    layers: tuple[Blob, ...]
    maker: str = ""
    """What built it, and from which base. Without one, it serves only the tasks that it came with."""

    @property
    def name(self) -> str:
        """For caches, which must not take a stranger's word for the id."""
        return digest_of(self.config, self.layers)

    @property
    def settings(self) -> dict[str, Any]:
        return json.loads(self.config).get("config") or {}


class Shipment(Frozen):
    machine: str
    recipe: str
    """The digest of what trialbox itself put into the images."""
    images: dict[str, PackedImage]
    """By the key of the part that each is."""
    files: Blob
    """suites/, agents/ and baked/."""

    @property
    def blobs(self) -> list[str]:
        layers = (layer.digest for image in self.images.values() for layer in image.layers)
        return list(dict.fromkeys((self.files.digest, *layers)))


@dataclass(frozen=True)
class Holding:
    """A shipment that has arrived."""

    shipment: Shipment
    folder: Path
    """Where its files are unpacked."""
    fetch: Callable[[str], Path]
    """The file of a blob, which has been checked against its digest."""
