"""The file itself: a tar archive, then a small zip that Python can run, whose comment is a checksum of all before it.

The installer has a copy of this module, so it uses the standard library alone, and Python 3.8 can load it.
"""

from __future__ import annotations

import hashlib
import io
import json
import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
LARGEST_MANIFEST = 1 << 28
_FIRST = "A trialbox bundle. If Python shows you this line, the file was cut short"
"""With no zip at its end, Python reads the file as a script, and quotes its first line."""
_MARK = b"trialbox-sha256:"
_TAIL = len(_MARK) + 64
_NAME = re.compile(r"(wheels|blobs)/\w[\w.+!-]*", re.ASCII)
_CHUNK = 1 << 20


class BundleError(Exception):
    pass


def write(file: IO[bytes], manifest: bytes, members: Mapping[str, Path], program: Mapping[str, bytes]) -> str:
    """Its checksum."""
    digest = hashlib.sha256()
    for chunk in _content(manifest, members, program):
        digest.update(chunk)
        file.write(chunk)
    file.write(_MARK + digest.hexdigest().encode())
    return digest.hexdigest()


def _content(manifest: bytes, members: Mapping[str, Path], program: Mapping[str, bytes]) -> Iterator[bytes]:
    sources: dict[str, bytes | Path] = {_FIRST: b"", MANIFEST: manifest, **members}
    for name, source in sources.items():
        header = tarfile.TarInfo(name)
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as content:
            header.size = content.seek(0, os.SEEK_END)
            content.seek(0)
            yield header.tobuf(tarfile.GNU_FORMAT)
            yield from _chunks(content, header.size)
        yield bytes(-header.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)
    # It is a zip of its own, because Python before 3.13 cannot run one that is larger than 4 GB.
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as ending:
        ending.comment = bytes(_TAIL)
        for name, code in program.items():
            ending.writestr(zipfile.ZipInfo(name), code)
    yield buffer.getvalue()[:-_TAIL]


def _chunks(file: IO[bytes], size: int) -> Iterator[bytes]:
    while size and (chunk := file.read(min(size, _CHUNK))):
        size -= len(chunk)
        yield chunk


class Reader:
    """Opening one checks every byte, before any is parsed."""

    def __init__(self, file: IO[bytes], progress: Callable[[str], None] = lambda _: None) -> None:
        self._file = file
        self.checksum = self._verified(progress)
        try:
            self._members = self._listed()
            self.manifest: dict[str, Any] = self._manifest()
        except (tarfile.TarError, ValueError, RecursionError, OverflowError, MemoryError) as error:
            raise BundleError(f"it is not laid out as a bundle: {error}. Make it again.") from None

    def _verified(self, progress: Callable[[str], None]) -> str:
        file, digest = self._file, hashlib.sha256()
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - _TAIL))
        tail = file.read()
        file.seek(0)
        if not tail.startswith(_MARK):
            if size and _FIRST.encode().startswith(file.read(len(_FIRST))):
                raise BundleError(f"it is cut short or damaged: its end is missing, at {size:,} bytes. Copy it again.")
            raise BundleError("it is not a trialbox bundle. Make one with `trialbox bundle create`.")
        progress("the bundle: verifying")
        for chunk in _chunks(file, size - _TAIL):
            digest.update(chunk)
        if _MARK + digest.hexdigest().encode() != tail:
            raise BundleError("it has been altered or damaged: its checksum does not match. Copy it again.")
        return digest.hexdigest()

    def _listed(self) -> dict[str, tarfile.TarInfo]:
        members: dict[str, tarfile.TarInfo] = {}
        self._file.seek(0)
        with tarfile.open(fileobj=self._file, mode="r:", encoding="utf-8") as archive:
            for member in archive:
                is_known = member.name in (_FIRST, MANIFEST) or _NAME.fullmatch(member.name)
                if not is_known or member.type != tarfile.REGTYPE or member.sparse or member.name in members:
                    raise BundleError(f"the path {member.name!r} escapes from its place. Do not trust this file.")
                if member.size < 0:
                    raise ValueError(f"{member.name} has a false size")
                members[member.name] = member
        return members

    def _manifest(self) -> dict[str, Any]:
        if MANIFEST not in self._members or self._members[MANIFEST].size > LARGEST_MANIFEST:
            raise ValueError(f"it has no {MANIFEST} of at most {LARGEST_MANIFEST >> 20} MB")
        manifest = json.loads(b"".join(self._read(MANIFEST)))
        if not isinstance(manifest, dict) or not isinstance(manifest.get("checksums"), dict):
            raise ValueError(f"its {MANIFEST} has no checksums")
        if (version := manifest.get("format_version")) != FORMAT_VERSION:
            raise BundleError(f"its format is {version!r}, and this trialbox reads {FORMAT_VERSION}. Install from it.")
        if odd := manifest["checksums"].keys() ^ (self._members.keys() - {_FIRST, MANIFEST}):
            raise BundleError(f"it has been altered: its manifest and its files disagree on {min(odd)!r}.")
        return manifest

    def _read(self, name: str) -> Iterator[bytes]:
        self._file.seek(self._members[name].offset_data)
        return _chunks(self._file, self._members[name].size)

    def sizes(self, folder: str) -> dict[str, int]:
        return {name: member.size for name, member in self._members.items() if name.startswith(f"{folder}/")}

    def copy(self, name: str, target: Path | None) -> None:
        """With no target it is only checked against the manifest."""
        digest = hashlib.sha256()
        with open(target or os.devnull, "wb") as file:
            for chunk in self._read(name):
                digest.update(chunk)
                file.write(chunk)
            if target:
                file.flush()
                os.fsync(file.fileno())
        if digest.hexdigest() != self.manifest["checksums"][name]:
            raise BundleError(f"it has been altered: {name} does not match its manifest. Do not trust this file.")
