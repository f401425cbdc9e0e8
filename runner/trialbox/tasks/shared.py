"""Workspaces that several tasks start from, stored once in a folder above them.

`_shared/NAME/` holds the files themselves. `_shared/NAME.json` is what an import writes: the listing of the top folder.
Each file, and the listing of each folder below, is in `_shared/objects/` under the hash of its content.
"""

import json
import os
import re
import sys
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from trialbox.core.errors import InputError
from trialbox.core.tree import FOLDER, Entry, Tree, file_of, new_hash, overlay, read_entry, read_tree

SHARED = "_shared"
MOST_PATHS = 2_000_000
"""A few listings that name each other many times over would fill any memory."""
Listing = tuple[tuple[str, Entry, str], ...]
"""Each name with its entry and, for a folder, the hash of its listing."""


def is_plain_name(name: str) -> bool:
    barred = "/\0\\:" if os.name == "nt" else "/\0"
    return name.lower() not in ("", ".", "..", ".git") and not any(mark in name for mark in barred)


def base_tree(source: Path, name: str) -> Tree:
    """`source` is the task file. A task may be a stranger's, so it can name no other folder of the host."""
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(f"{source}: base: {name!r} is not a plain name. Give that of a folder in {SHARED}/.")
    for above in source.resolve().parents[1:]:
        if (folder := above / SHARED / name).is_dir():
            return _folder_tree(_unlinked(folder))
        if (manifest := above / SHARED / f"{name}.json").is_file():
            return _stored_tree(_unlinked(manifest))
    raise InputError(f"{source}: base: no folder above the task has {SHARED}/{name}. Copy that along with the task.")


@lru_cache(maxsize=16)
def _folder_tree(folder: Path) -> Tree:
    return read_tree(folder)


def forget_bases() -> None:
    """Tasks that are found together read their base once. It may have been edited before the next search."""
    _folder_tree.cache_clear()


def _unlinked(path: Path) -> Path:
    if path.resolve() != path:
        raise InputError(f"base: {path} is a link. Put the files themselves there.")
    return path


def _stored_tree(manifest: Path) -> Tree:
    objects = str(_unlinked(manifest.with_name("objects")))
    tree: dict[str, Entry] = {}
    pending = [("", _parse(objects, manifest.read_bytes(), str(manifest)))]
    while pending:
        prefix, listing = pending.pop()
        for name, entry, below in listing:
            tree[sys.intern(prefix + name)] = entry  # Hundreds of tasks may have the path.
            if below:
                pending.append((f"{prefix}{name}/", _listing(objects, below)))
        if len(tree) > MOST_PATHS:
            raise InputError(f"{manifest} lists more than {MOST_PATHS:,} paths. Import the tasks again.")
    return tree


@lru_cache(maxsize=1 << 16)
def _listing(objects: str, identity: str) -> Listing:
    return _parse(objects, _object(objects, identity).read(), f"{objects}/{identity}")


def _parse(objects: str, content: bytes, place: str) -> Listing:
    def item(name: str, kind: str, identity: str) -> tuple[str, Entry, str]:
        if not is_plain_name(name) or not isinstance(identity, str) or not identity or "\0" in identity:
            raise ValueError(name)
        if kind == "dir":
            return name, FOLDER, identity
        if kind == "link":
            return name, Entry("link", identity=identity), ""
        return name, _object(objects, identity, {"file": False, "program": True}[kind]), ""

    try:
        return tuple(item(name, *value) for name, value in json.loads(content).items())
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(f"{place} is not a listing of files. Import the tasks again.") from None


@lru_cache(maxsize=1 << 19)
def _object(objects: str, identity: str, executable: bool = False) -> Entry:
    """Checked here once for all tasks, and by the entry whenever it is read."""
    path = f"{objects}/{identity}"
    entry = read_entry(path) if re.fullmatch(r"[0-9a-f]{40}", identity) and os.path.isfile(path) else FOLDER
    if entry.kind != "file" or entry.identity != identity:
        raise InputError(f"{path} is missing or has been changed. Copy {SHARED}/ byte for byte, or import again.")
    return Entry("file", executable, entry.size, identity, entry.chunks)


class Store:
    """Writes the `_shared` folder of one import."""

    def __init__(self, out: Path) -> None:
        self._folder = out / SHARED
        self._held: set[str] = set()

    def add(self, tree: Tree) -> str:
        """The name for a task's `base`."""
        (self._folder / "objects").mkdir(parents=True, exist_ok=True)
        listings: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
        for path, entry in sorted(overlay(tree).items(), reverse=True):  # A folder comes after what it holds.
            above, _, name = path.rpartition("/")
            stored = file_of(json.dumps(listings.pop(path, {})).encode()) if entry.kind == "dir" else entry
            listings[above][name] = ("program" if entry.executable else entry.kind, stored.identity)
            if stored.kind == "file" and stored.identity not in self._held:
                with (self._folder / "objects" / stored.identity).open("xb") as file:
                    file.writelines(stored.chunks())
                self._held.add(stored.identity)
        top = json.dumps(listings[""]).encode()
        name = new_hash(top).hexdigest()[:20]
        (self._folder / f"{name}.json").write_bytes(top)
        return name
