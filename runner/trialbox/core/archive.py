"""Writes a tree as a tar archive."""

import io
import tarfile
from typing import IO

from trialbox.core.tree import EntryReader, Tree

_TYPES = {"file": tarfile.REGTYPE, "dir": tarfile.DIRTYPE, "link": tarfile.SYMTYPE}


def write_tar(tree: Tree, file: IO[bytes]) -> None:
    with tarfile.open(fileobj=file, mode="w", encoding="utf-8") as archive:
        for path, entry in sorted(tree.items()):
            member = tarfile.TarInfo(path)
            member.type = _TYPES[entry.kind]
            member.mode = 0o755 if entry.executable or entry.kind == "dir" else 0o644
            member.size = entry.size
            member.linkname = entry.identity if entry.kind == "link" else ""
            archive.addfile(member, io.BufferedReader(EntryReader(entry)))
