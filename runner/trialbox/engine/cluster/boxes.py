"""A worker's files on their way in and out, in its cache."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from trialbox.core.errors import InputError
from trialbox.engine.cluster import parcel
from trialbox.engine.cluster.messages import PIECE, Piece, Underway
from trialbox.sandbox.shipping.blobs import sha256_of
from trialbox.store.durable import PARTIAL, durable, sync_folder, write_text


def blob_folder(cache: Path) -> Path:
    return cache / "cluster" / "blobs"


class Inbox:
    """Each blob comes once, for all runs and for all workers that share the cache."""

    def __init__(self, cache: Path, tell: Callable[[], None]) -> None:
        self._folder, self._tell, self._is_closed = blob_folder(cache), tell, False
        self._wanted: dict[str, Future[bool]] = {}

    def fetch(self, digest: str) -> Path:
        if (path := self._folder / digest).exists():
            return path
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                (arriving := path.with_suffix(PARTIAL)).write_bytes(b"")
                arrival = self._wanted[digest] = Future[bool]()
                self._tell()
                has_arrived = not self._is_closed and arrival.result()
                del self._wanted[digest]
                if not has_arrived or sha256_of(arriving) != digest:
                    arriving.unlink()
                    raise InputError(
                        f"the blob {digest[:12]} did not arrive as its digest says. Run `trialbox clean` on the client."
                    )
                with arriving.open("ab") as file:
                    os.fsync(file.fileno())
                arriving.replace(path)
        return path

    def discard(self, digest: str) -> None:
        for suffix in ("", ".lock"):
            (self._folder / digest).with_suffix(suffix).unlink(missing_ok=True)

    def wanted(self) -> tuple[str, ...]:
        return tuple(digest for digest, arrival in self._wanted.copy().items() if not arrival.done())

    def put(self, piece: Piece, data: bytes) -> None:
        """A short piece is the last."""
        if piece.name in self.wanted():
            with (self._folder / piece.name).with_suffix(PARTIAL).open("r+b") as file:
                file.seek(piece.offset)
                file.write(data)
            if len(data) < PIECE:
                self._end(piece.name, True)

    def _end(self, digest: str, has_arrived: bool) -> None:
        with suppress(KeyError, InvalidStateError):
            self._wanted[digest].set_result(has_arrived)

    def close(self) -> None:
        self._is_closed = True
        for digest in self.wanted():
            self._end(digest, False)


class Outbox:
    """A trial that has ended stays on disk until the client has it, so it outlasts both the client and the worker."""

    def __init__(self, cache: Path, run: str) -> None:
        self._folder, self._run = cache / "cluster" / "ended", run
        self.ended: dict[str, Underway] = {}
        for path in self._folder.glob(f"{run}-*.json"):
            with suppress(FileNotFoundError):  # Another worker with this cache has delivered it.
                self.ended[path.stem.removeprefix(f"{run}-")] = Underway.model_validate_json(path.read_bytes())

    def _path(self, ticket: str, suffix: str) -> Path:
        return self._folder / f"{self._run}-{ticket}{suffix}"

    def keep(self, ticket: str, files: Mapping[str, Path], underway: Underway) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with durable(self._path(ticket, ".tar")) as file:
            parcel.write(files, file)
            underway = underway.model_copy(update={"size": file.tell()})
        write_text(self._path(ticket, ".json"), underway.model_dump_json())
        sync_folder(self._folder)
        self.ended[ticket] = underway

    def read(self, piece: Piece) -> bytes:
        return read_piece(self._path(piece.name, ".tar"), piece.offset)

    def drop(self, tickets: Iterable[str]) -> None:
        for ticket in tickets:
            if self.ended.pop(ticket, None):
                for suffix in (".json", ".tar"):
                    self._path(ticket, suffix).unlink(missing_ok=True)


def read_piece(path: Path, offset: int) -> bytes:
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(PIECE)
