"""Removes what dead runners left, and the caches that no live one can be using."""

import shutil
from collections.abc import Iterator
from contextlib import suppress

from trialbox import registry
from trialbox.core.errors import InputError
from trialbox.core.sandbox import Backend
from trialbox.sandbox.choose import Context
from trialbox.sandbox.presence import Presence
from trialbox.settings import Settings


def clean(settings: Settings, keep_caches: bool) -> Iterator[str]:
    """A line for each thing done."""
    presence = Presence(settings.cache_dir)
    with presence.gate:
        if not keep_caches and presence.others():
            keep_caches = True
            yield "Kept the caches: a run is using them."
        if not keep_caches:
            for folder in (
                *settings.cache_dir.glob(f"checks/{'[0-9a-f]' * 20}"),
                settings.cache_dir / "checks/validated",
                *(settings.cache_dir / "cluster" / name for name in ("blobs", "work")),
            ):
                shutil.rmtree(folder, ignore_errors=True)
            for file in settings.cache_dir.glob(f"baked/{'[0-9a-f]' * 20}-*"):
                file.unlink()
        for name in registry.names("backends") if settings.backend == "auto" else (settings.backend,):
            backend: Backend = registry.load("backends", name)(Context(settings, presence))
            with suppress(InputError):  # An engine that cannot be reached.
                if count := backend.sweep():
                    yield f"Removed {count} leftover sandboxes."
                if not keep_caches and (done := backend.clear()):
                    yield done
