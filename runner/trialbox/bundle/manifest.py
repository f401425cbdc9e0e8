"""manifest.json: what a bundle holds."""

from trialbox.bundle.container import FORMAT_VERSION
from trialbox.core.frozen import Frozen
from trialbox.core.shipment import Sha256, Shipment

UNKNOWN = "NOASSERTION"
"""SPDX's word for a licence that is not stated."""


class Component(Frozen):
    kind: str
    name: str
    version: str
    licence: str


class Manifest(Frozen):
    format_version: int = FORMAT_VERSION
    created: str
    trialbox: str
    suites: dict[str, int]
    """With the number of tasks in each."""
    agents: tuple[str, ...]
    components: tuple[Component, ...]
    pythons: dict[str, tuple[str, ...]]
    """The wheels for each version."""
    checksums: dict[str, Sha256]
    shipment: Shipment

    @property
    def summary(self) -> str:
        suites = ", ".join(f"{name} ({count} task{'s' * (count != 1)})" for name, count in self.suites.items())
        return f"{suites}; agents: {', '.join(self.agents) or 'the controls'}"
