"""Trees as tar archives. Nothing is ever unpacked onto the host."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, cast

from trialbox.core.spool import Spool
from trialbox.core.tree import CHUNK, FOLDER, Entry, EntryReader, Tree, new_hash

_TYPES = {"file": tarfile.REGTYPE, "dir": tarfile.DIRTYPE, "link": tarfile.SYMTYPE}
_EXTENSIONS = (b"x", b"g", b"X", b"L", b"K")
"""Headers that tarfile reads whole."""


class CheckedMember(tarfile.TarInfo):
    """For a stranger's archive. tarfile trusts sizes: it would go round for ever, or ask for any amount of memory."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        if 0 <= self.size <= (1 << 20 if self.type in _EXTENSIONS else 1 << 40) and self.type != b"S":
            member: tarfile.TarInfo = super()._proc_member(archive)  # type: ignore[misc]
            if 0 <= member.size <= 1 << 40 and not member.issparse():
                return member
        raise tarfile.ReadError(f"{self.name[:80]!a} is sparse, or has a false size")


def write_tar(tree: Tree, file: io.BufferedIOBase | IO[bytes]) -> None:
    with tarfile.TarFile(fileobj=file, mode="w", encoding="utf-8", copybufsize=CHUNK) as archive:
        for path, entry in sorted(tree.items()):
            member = tarfile.TarInfo(path)
            member.type = _TYPES[entry.kind]
            member.mode = 0o755 if entry.executable or entry.kind == "dir" else 0o644
            member.size = entry.size
            member.linkname = entry.identity if entry.kind == "link" else ""
            archive.addfile(member, io.BufferedReader(EntryReader(entry)))


def read_tar(file: IO[bytes]) -> dict[str, Entry]:
    """What `write_tar` wrote, gzipped. Anything else raises ValueError, since the file may be a stranger's."""
    spool = Spool()

    try:
        with gzip.open(file) as unpacked:
            tree = _tree_of(cast(IO[bytes], unpacked), lambda member: spool.next(member.size), spool.write)
            while unpacked.read(CHUNK):  # Its checksum is at the end.
                pass
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, RecursionError) as error:
        raise ValueError(error) from None
    for path, entry in tree.items():
        if "\0" in path + entry.identity or not {"", ".", ".."}.isdisjoint(path.split("/")):
            raise ValueError(f"{path[:80]!a} is no plain path")
    return tree


def tar_in_place(path: Path) -> dict[str, Entry]:
    """Content is read from the archive, which is not compressed, each time that it is wanted."""

    def chunks(start: int, size: int) -> Iterator[bytes]:
        with path.open("rb") as file:
            file.seek(start)
            yield from (file.read(min(CHUNK, size - done)) for done in range(0, size, CHUNK))

    with path.open("rb") as file:
        return _tree_of(file, lambda member: partial(chunks, member.offset_data, member.size), lambda _: None)


def _tree_of(
    file: IO[bytes], place: Callable[[tarfile.TarInfo], Callable[[], Iterator[bytes]]], keep: Callable[[bytes], None]
) -> dict[str, Entry]:
    tree: dict[str, Entry] = {}
    with tarfile.open(fileobj=file, mode="r:", encoding="utf-8", tarinfo=CheckedMember) as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                chunks, digest = place(member), new_hash()
                for chunk in iter(partial(content.read, CHUNK), b""):
                    digest.update(chunk)
                    keep(chunk)
                tree[member.name] = Entry("file", bool(member.mode & 0o100), member.size, digest.hexdigest(), chunks)
            elif member.islnk() and member.linkname in tree:
                tree[member.name] = tree[member.linkname]
            else:
                tree[member.name] = Entry("link", identity=member.linkname) if member.issym() else FOLDER
    return tree
