"""An image's layers as one tar archive, as `docker export` gives it."""

import copy
import posixpath
import tarfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from trialbox.core.archive import CheckedMember
from trialbox.core.errors import InputError
from trialbox.core.shipment import Blob
from trialbox.core.tree import parents
from trialbox.sandbox.shipping.blobs import CHUNK, expanded
from trialbox.sandbox.shipping.shelf import Held

_GONE, _EMPTIED = ".wh.", ".wh..wh..opq"
Layer = tuple[tarfile.TarFile, list[tarfile.TarInfo]]
Files = dict[str, tuple[tarfile.TarFile, tarfile.TarInfo]]
"""A hard link has the member that holds its content."""


def flatten(held: Held, file: IO[bytes], scratch: Path, only: str = "") -> None:
    """With `only`, it has what is in that folder, at its top."""
    with _refusing(held), ExitStack() as stack:
        files = _files_of(stack.enter_context(_opened(held, blob, scratch)) for blob in held.image.layers)
        prefix = f"{only.strip('/')}/" if only else ""
        _write({name.removeprefix(prefix): item for name, item in files.items() if name.startswith(prefix)}, file)


def require_unpackable(images: Iterable[Held], scratch: Path) -> None:
    """In this order, a layer that several share is read once, and only one image's listings are in memory."""
    listed: dict[Blob, Layer] = {}
    for held in sorted(images, key=lambda held: [blob.digest for blob in held.image.layers]):
        listed = {blob: listed[blob] for blob in held.image.layers if blob in listed}
        with _refusing(held):
            for blob in set(held.image.layers).difference(listed):
                with _opened(held, blob, scratch) as listed[blob]:
                    pass
            _files_of(listed[blob] for blob in held.image.layers)


@contextmanager
def _opened(held: Held, blob: Blob, scratch: Path) -> Iterator[Layer]:
    with (
        expanded(blob, held.holding.fetch(blob.digest), scratch) as plain,
        tarfile.open(fileobj=plain, encoding="utf-8", tarinfo=CheckedMember) as archive,
    ):
        yield archive, archive.getmembers()


@contextmanager
def _refusing(held: Held) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, ValueError) as error:
        raise InputError(f"{held.image.title}: its image cannot be unpacked: {error}. Do not trust it.") from None


def _files_of(layers: Iterable[Layer]) -> Files:
    """No path among them leaves the root, or passes through a link."""
    files: Files = {}
    for layer in layers:
        _lay(*layer, files)
    for folder in {above for name in files for above in parents(name)}:
        if folder in files and not files[folder][1].isdir():
            raise ValueError(f"a path escapes through the link {folder!r}")
    return files


def _inside(name: str) -> str:
    if ".." in name.split("/") or "\0" in name:
        raise ValueError(f"the path {name!r} escapes from it")
    return posixpath.normpath(name.lstrip("/"))


def _lay(layer: tarfile.TarFile, listing: list[tarfile.TarInfo], files: Files) -> None:
    members = [(name, member) for member in listing if (name := _inside(member.name)) != "."]
    emptied, gone = set(), set()
    for name, member in members:
        folder, base = posixpath.split(name)
        if base == _EMPTIED:
            emptied.add(folder)
        elif base.startswith(_GONE):
            gone.add(posixpath.join(folder, base.removeprefix(_GONE)))
        elif not member.isdir() and name in files and files[name][1].isdir():
            emptied.add(name)
    if emptied := emptied | gone:
        for name in [name for name in files if name in gone or not emptied.isdisjoint(("", *parents(name)))]:
            del files[name]
    for name, member in members:
        if posixpath.basename(name).startswith(_GONE):
            continue
        if member.islnk() and not (_inside(member.linkname) in files and files[_inside(member.linkname)][1].isfile()):
            raise ValueError(f"{name!r} is a hard link to no file")
        files[name] = files[_inside(member.linkname)] if member.islnk() else (layer, member)


def _write(files: Files, file: IO[bytes]) -> None:
    written: dict[int, str] = {}
    with tarfile.TarFile(fileobj=file, mode="w", format=tarfile.GNU_FORMAT, encoding="utf-8", copybufsize=CHUNK) as out:
        for name, (layer, source) in sorted(files.items(), key=lambda item: item[0]):
            if not (source.isfile() or source.isdir() or source.issym()):
                continue
            member = copy.copy(source)
            member.name = name
            if source.isfile() and (first := written.setdefault(id(source), name)) != name:
                member.type, member.linkname, member.size = tarfile.LNKTYPE, first, 0
            elif source.isfile():
                member.type = tarfile.REGTYPE
            out.addfile(member, layer.extractfile(source) if member.isfile() else None)
