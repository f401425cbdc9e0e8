"""Picks the backend."""

from collections.abc import Sequence
from pathlib import Path

from trialbox import registry
from trialbox.core.errors import InputError
from trialbox.core.sandbox import Backend, Isolation
from trialbox.settings import Settings

AUTO = ("docker", "bwrap")


def choose_backend(settings: Settings, private: Sequence[Path] = ()) -> tuple[Backend, Isolation]:
    """No sandbox will see the private paths, even where they lie inside a folder of the system."""
    try:
        settings.cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {settings.cache_dir}: {error.strerror}. Set TRIALBOX_CACHE_DIR.") from None
    problems = []
    for name in AUTO if settings.backend == "auto" else (settings.backend,):
        backend: Backend = registry.load("backends", name)(settings, private)
        try:
            return backend, backend.probe()
        except InputError as error:
            problems.append(f"{name}: {error}")
    raise InputError("no sandbox can start.\n" + "\n".join(problems))
