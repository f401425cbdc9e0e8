"""Trees as tar archives. Nothing is ever unpacked onto the host."""

import io
import tarfile
from functools import partial
from typing import IO

from trialbox.core.spool import Spool
from trialbox.core.tree import CHUNK, FOLDER, Entry, EntryReader, Tree, new_hash

_TYPES = {"file": tarfile.REGTYPE, "dir": tarfile.DIRTYPE, "link": tarfile.SYMTYPE}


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
    """What `write_tar` wrote, compressed or not."""
    tree, spool = {}, Spool()
    with tarfile.open(fileobj=file, encoding="utf-8") as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                chunks, digest = spool.next(member.size), new_hash()
                for chunk in iter(partial(content.read, CHUNK), b""):
                    digest.update(chunk)
                    spool.write(chunk)
                tree[member.name] = Entry("file", bool(member.mode & 0o100), member.size, digest.hexdigest(), chunks)
            else:
                tree[member.name] = Entry("link", identity=member.linkname) if member.issym() else FOLDER
    return tree
