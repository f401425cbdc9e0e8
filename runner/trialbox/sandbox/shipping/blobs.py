"""A folder of compressed archives, each named by its digest."""

import hashlib
import io
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import zstandard

from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.shipment import Blob

CHUNK = 1 << 20
LEVEL = 3
Watch = Callable[[bytes], object]


class Tap(io.RawIOBase):
    """A file that hands on all that is written to it."""

    def __init__(self, *takers: Watch) -> None:
        self._takers, self._size = takers, 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        for take in self._takers:
            take(data)
        self._size += len(data)
        return len(data)

    def tell(self) -> int:
        return self._size


class BlobFolder:
    def __init__(self, folder: Path, watch: Watch | None = None) -> None:
        """`watch` sees everything that goes in, before compression."""
        self._folder, self._watch = folder, watch

    def path(self, digest: str) -> Path:
        return self._folder / digest

    def put(self, write: Callable[[Any], object]) -> Blob:
        """`write` is given a binary file."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        digest, compressor = hashlib.sha256(), zstandard.ZstdCompressor(LEVEL, threads=-1)
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            with Path(scratch, "blob").open("wb") as file:
                sink: Any = Tap(file.write, digest.update)
                with compressor.stream_writer(sink, write_size=CHUNK) as stream:
                    write(source := Tap(*filter(None, [self._watch]), stream.write))
                file.flush()
                os.fsync(file.fileno())
            Path(scratch, "blob").replace(self.path(digest.hexdigest()))
        return Blob(digest=digest.hexdigest(), size=source.tell())

    def adopt(self, blob: Blob, source: Path) -> None:
        if not self.path(blob.digest).exists():
            if self._watch:
                for chunk in chunks_of(blob, source):
                    self._watch(chunk)
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
                Path(shutil.copy(source, scratch)).replace(self.path(blob.digest))

    def recall(self, key: object) -> Any:
        """What was noted, if the blobs that it names are still here."""
        try:
            note, digests = json.loads(self._note(key).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return note if all(self.path(digest).exists() for digest in digests) else None

    def note(self, key: object, note: Any, *blobs: Blob) -> None:
        self._note(key).write_text(json.dumps([note, [blob.digest for blob in blobs]]))

    def _note(self, key: object) -> Path:
        return self._folder / f"{digest_of(key)}.json"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def chunks_of(blob: Blob, path: Path) -> Iterator[bytes]:
    """Never more than the size that it was said to have."""
    left = blob.size
    try:
        with path.open("rb") as file, zstandard.ZstdDecompressor().stream_reader(file) as stream:
            while (chunk := stream.read(CHUNK)) and (left := left - len(chunk)) >= 0:
                yield chunk
    except zstandard.ZstdError:
        left = -1
    if left:
        raise InputError(f"the archive {blob.digest[:12]} is not what its manifest says. Make the bundle again.")


@contextmanager
def expanded(blob: Blob, path: Path, folder: Path) -> Iterator[IO[bytes]]:
    """In a temporary file in that folder."""
    if blob.size > (free := shutil.disk_usage(folder).free):
        raise InputError(f"{folder} needs {blob.size:,} bytes, and has {free:,} free. Make room.", "disk_full")
    with tempfile.NamedTemporaryFile(dir=folder) as file:
        file.writelines(chunks_of(blob, path))
        file.seek(0)
        yield file
