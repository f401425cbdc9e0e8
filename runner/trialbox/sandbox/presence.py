"""Which runners are alive. Each holds a lock, which the system frees however it ends."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of


class Presence:
    """Whatever a runner makes that could outlive it carries its name."""

    def __init__(self, cache: Path) -> None:
        self._folder = cache / "runners"
        try:
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make {cache}: {error.strerror}. Set TRIALBOX_CACHE_DIR.") from None
        # Two containers can have the same host name and the same path, on different volumes.
        self._family = digest_of(socket.gethostname(), os.path.realpath(cache), self._folder.stat().st_ino)[:10]
        self.name = f"{self._family}-{secrets.token_hex(6)}"
        self.gate = FileLock(cache / "gate.lock")
        """While it is held, no other runner can begin."""

    @contextmanager
    def held(self) -> Iterator[None]:
        with ExitStack() as stack:
            with self.gate:
                stack.callback(self._forget, self.name)
                stack.enter_context(FileLock(self._folder / self.name))
            yield

    def _forget(self, name: str) -> None:
        with suppress(OSError):
            (self._folder / name).unlink()

    def others(self) -> set[str]:
        """The other live runners that share this cache."""
        alive = set()
        with self.gate:
            for name in set(os.listdir(self._folder)) - {self.name}:
                try:
                    with FileLock(self._folder / name, blocking=False):
                        pass
                    self._forget(name)
                except Timeout:
                    alive.add(name)
        return alive

    def can_see(self, name: str) -> bool:
        """Nothing can be said of a runner with another cache, or on another machine."""
        return name.startswith(self._family)

    def dead_among(self, names: set[str]) -> set[str]:
        ours = set(filter(self.can_see, names)) - {self.name}
        return ours - self.others() if ours else ours
