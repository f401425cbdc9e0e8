"""File trees as values. Laying one over another happens here, in memory, so no link is ever followed."""

import hashlib
import io
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from trialbox.core.errors import FaultError, InputError
from trialbox.core.frozen import digest_of

CHUNK = 1 << 18
Kind = Literal["file", "dir", "link"]


@dataclass(frozen=True, slots=True)
class Entry:
    kind: Kind
    executable: bool = False
    size: int = 0
    identity: str = ""
    """The BLAKE2b of a file's content, or a link's target."""
    chunks: Callable[[], Iterator[bytes]] = field(default=lambda: iter(()), compare=False, repr=False)

    def read(self) -> bytes:
        return b"".join(self.chunks())


Tree = Mapping[str, Entry]
"""Entries by relative POSIX path. Every folder on the way to an entry has an entry too."""

FOLDER = Entry("dir")
new_hash = partial(hashlib.blake2b, digest_size=20)


def file_of(content: bytes, executable: bool = False) -> Entry:
    return Entry("file", executable, len(content), new_hash(content).hexdigest(), lambda: iter((content,)))


def parents(path: str) -> Iterator[str]:
    """The folders that lead to a path, nearest first."""
    while path := path.rpartition("/")[0]:
        yield path


def overlay(*layers: Tree) -> dict[str, Entry]:
    """Later layers win. A folder replaces a file or link in its way, and a file or link replaces a whole folder."""
    merged: dict[str, Entry] = {}
    for layer in layers:
        replaced = {
            path
            for path, entry in layer.items()
            if entry.kind != "dir" and path in merged and merged[path].kind == "dir"
        }
        if replaced:
            for path in sorted(merged):  # A folder comes before what it holds.
                if path.rpartition("/")[0] in replaced:
                    replaced.add(path)
                    del merged[path]
        merged.update(layer)
        folders: set[str] = set()
        above: Iterable[str] = layer
        while above := {path.rpartition("/")[0] for path in above} - folders - {""}:
            folders.update(above)
        merged.update(dict.fromkeys(folders, FOLDER))
    return merged


def under(folder: str, tree: Tree) -> dict[str, Entry]:
    """The tree moved into a folder, which gets its own entry only from `overlay`."""
    return {f"{folder}/{path}": entry for path, entry in tree.items()}


def below(tree: Tree, prefix: str) -> dict[str, Entry]:
    """What one folder holds. The prefix ends in its slash."""
    return {path.removeprefix(prefix): entry for path, entry in tree.items() if path.startswith(prefix)}


def changed_paths(before: Tree, after: Tree) -> list[str]:
    changed = [path for path, entry in before.items() if (other := after.get(path)) is not entry and other != entry]
    return sorted(changed + [path for path in after if path not in before])


def tree_digest(tree: Tree) -> str:
    return digest_of(sorted((path, entry.kind, entry.executable, entry.identity) for path, entry in tree.items()))


def is_dotenv(name: str) -> bool:
    return name.split(".")[:2] == ["", "env"]


def read_tree(root: Path, skip: Callable[[os.DirEntry[str]], bool] = lambda _: False) -> dict[str, Entry]:
    """A folder on the host, without git history or bytecode. One that does not exist is empty."""
    tree: dict[str, Entry] = {}
    pending = [(str(root), "")] if root.exists() else []
    try:
        while pending:
            folder, prefix = pending.pop()
            for item in list(os.scandir(folder)):
                if item.name in (".git", "__pycache__") or skip(item):
                    continue
                tree[prefix + item.name] = entry = read_entry(item.path)
                if entry.kind == "dir":
                    pending.append((item.path, f"{prefix}{item.name}/"))
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from None
    return tree


def write_tree(tree: Tree, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, entry in sorted(tree.items()):
        path = folder / name
        if entry.kind == "dir":
            path.mkdir()
        elif entry.kind == "link":
            path.symlink_to(entry.identity)
        else:
            with path.open("xb") as file:
                file.writelines(entry.chunks())
            path.chmod(0o755 if entry.executable else 0o644)


def read_entry(path: str) -> Entry:
    status = os.lstat(path)
    if stat.S_ISDIR(status.st_mode):
        return FOLDER
    if stat.S_ISLNK(status.st_mode):
        return Entry("link", identity=os.readlink(path))
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{path}: not a file, folder or link. Remove it.")
    digest = new_hash()
    for chunk in _read(path):
        digest.update(chunk)
    identity = digest.hexdigest()
    return Entry(
        "file", bool(status.st_mode & stat.S_IXUSR), status.st_size, identity, partial(_reread, path, identity)
    )


def _read(path: str) -> Iterator[bytes]:
    file = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))  # For a small file, a third less time than `open`.
    try:
        while chunk := os.read(file, CHUNK):
            yield chunk
    finally:
        os.close(file)


def _reread(path: str, identity: str) -> Iterator[bytes]:
    """Every agent must get the same bytes, so a file that is edited during a run stops its trials."""
    digest = new_hash()
    try:
        for chunk in _read(path):
            digest.update(chunk)
            yield chunk
    except OSError as error:
        raise FaultError("task", f"{Path(path).name} can no longer be read: {error.strerror}") from None
    if digest.hexdigest() != identity:
        raise FaultError("task", f"{Path(path).name} was edited during the run")


class EntryReader(io.RawIOBase):
    """An entry's content as a file object."""

    def __init__(self, entry: Entry) -> None:
        self._chunks = entry.chunks()
        self._rest = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        while not (count := self._rest.readinto(buffer)) and (chunk := next(self._chunks, None)) is not None:
            self._rest = io.BytesIO(chunk)
        return count
