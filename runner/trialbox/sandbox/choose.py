"""Picks the backend, and closes it again."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from trialbox import registry
from trialbox.core.errors import InputError
from trialbox.core.sandbox import Backend, Isolation
from trialbox.core.shipment import Holding
from trialbox.sandbox.presence import Presence
from trialbox.settings import Settings

AUTO = ("docker", *{"linux": ["bwrap"], "darwin": ["seatbelt"]}.get(sys.platform, []))
"""Those that can seal. Job Objects cannot."""


@dataclass(frozen=True)
class Context:
    """What a backend is made with."""

    settings: Settings
    presence: Presence
    private: Sequence[Path] = ()
    """No sandbox may see these, even where they lie inside a folder of the system."""
    holdings: Sequence[Holding] = ()
    """Images to use in place of building, besides those of the loaded bundles."""


class NoBackendError(InputError):
    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__("\n".join(("no sandbox can start.", *map(": ".join, problems.items()))), "no_sandbox")
        self.problems = problems


def candidates(settings: Settings) -> Sequence[str]:
    if settings.rootfs and settings.backend not in ("auto", "bwrap"):
        raise InputError(f"--rootfs is for bubblewrap, and the backend is {settings.backend}. Leave out one of them.")
    return ("bwrap",) if settings.rootfs else AUTO if settings.backend == "auto" else (settings.backend,)


@contextmanager
def choose_backend(
    settings: Settings, private: Sequence[Path] = (), holdings: Sequence[Holding] = ()
) -> Iterator[tuple[Backend, Isolation]]:
    context, problems = Context(settings, Presence(settings.cache_dir), private, holdings), {}
    with context.presence.held():
        for name in candidates(settings):
            backend: Backend = registry.load("backends", name)(context)
            try:
                isolation = backend.probe()
            except InputError as error:
                problems[name] = str(error)
                continue
            with closing(backend):
                backend.sweep()
                yield backend, isolation
            return
    raise NoBackendError(problems)
