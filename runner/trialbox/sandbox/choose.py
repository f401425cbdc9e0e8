"""Picks the backend, and closes it again."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from trialbox import registry
from trialbox.core.errors import InputError
from trialbox.core.sandbox import Backend, Isolation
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


@contextmanager
def choose_backend(settings: Settings, private: Sequence[Path] = ()) -> Iterator[tuple[Backend, Isolation]]:
    context, problems = Context(settings, Presence(settings.cache_dir), private), []
    with context.presence.held():
        for name in AUTO if settings.backend == "auto" else (settings.backend,):
            backend: Backend = registry.load("backends", name)(context)
            try:
                isolation = backend.probe()
            except InputError as error:
                problems.append(f"{name}: {error}")
                continue
            with closing(backend):
                backend.sweep()
                yield backend, isolation
            return
    raise InputError("no sandbox can start.\n" + "\n".join(problems))
