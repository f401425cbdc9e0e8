"""Trees as zip archives. As with Python's own extraction, neither links nor executable bits are kept."""

import io
import zipfile
import zlib
from functools import partial
from pathlib import Path

from trialbox.core.errors import InputError
from trialbox.core.limits import MB
from trialbox.core.spool import Spool
from trialbox.core.tree import CHUNK, FOLDER, Entry, Tree, new_hash, overlay, parents

MAX_UNPACKED = 400 * MB
"""What the default scratch space can hold, with room to spare."""
MAX_MEMBERS, MAX_FOLDERS = 200_000, 100


def read_zip(path: Path, content: bytes | None = None) -> dict[str, Entry]:
    try:
        with zipfile.ZipFile(path if content is None else io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise InputError(f"{path}: it unpacks to more than {MAX_UNPACKED // MB} MB. Leave the large files out.")
            if len(archive.infolist()) > MAX_MEMBERS:
                raise InputError(f"{path}: it holds more than {MAX_MEMBERS:,} files. Leave installed packages out.")
            tree = _members(archive, path)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"{path}: Uploaded file is not a valid zip archive ({error}).") from None
    if clash := next((name for path_ in tree for name in parents(path_) if tree.get(name, FOLDER) != FOLDER), None):
        raise InputError(f"{path}: {clash} is both a file and a folder in it. Pack it again.")
    return overlay(tree)


def _members(archive: zipfile.ZipFile, path: Path) -> dict[str, Entry]:
    tree, spool = {}, Spool()
    for member in archive.infolist():
        parts = [part for part in member.filename.split("/") if part not in ("", ".")]
        if member.filename.startswith("/") or ".." in parts:
            raise InputError(f"{path}: Uploaded zip contains an invalid agent path: {member.filename!r}.")
        if member.header_offset < 0:
            raise zipfile.BadZipFile("its start is missing")
        if len(parts) > MAX_FOLDERS:
            raise InputError(f"{path}: {member.filename[:60]!r}... is over {MAX_FOLDERS} folders deep. Leave it out.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # They unpack with no bound.
            raise InputError(
                f"{path}: {member.filename!r} is not compressed in the usual way. Pack it again with deflate."
            )
        if parts and member.is_dir():
            tree["/".join(parts)] = FOLDER
        elif parts:
            chunks, digest = spool.next(member.file_size), new_hash()
            with archive.open(member) as content:
                for chunk in iter(partial(content.read, CHUNK), b""):
                    digest.update(chunk)
                    spool.write(chunk)
            tree["/".join(parts)] = Entry("file", False, member.file_size, digest.hexdigest(), chunks)
    return tree


def write_zip(tree: Tree, path: Path) -> None:
    """The same tree gives the same bytes, whatever its dates, owner and system."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, entry in sorted(tree.items()):
            member = zipfile.ZipInfo(name + "/" * (entry == FOLDER))
            member.create_system, member.external_attr = 3, (0o40755 if entry == FOLDER else 0o100644) << 16
            archive.writestr(member, entry.read(), zipfile.ZIP_STORED if entry == FOLDER else zipfile.ZIP_DEFLATED)
