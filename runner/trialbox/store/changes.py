"""What an agent changed, against the pristine workspace. It is only ever stored, never unpacked on the host."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

from trialbox.core.archive import read_tar, write_tar
from trialbox.core.errors import InputError
from trialbox.core.tree import Entry, Tree, changed_paths, overlay
from trialbox.store.durable import durable, write_text


def save_changes(folder: Path, pristine: Tree, final: Tree) -> None:
    """changes.json lists every difference. changes.tar.gz holds each entry that is not deleted."""
    paths = changed_paths(pristine, final)
    listing = [{"path": path, "change": _change(pristine.get(path), final.get(path))} for path in paths]
    write_text(folder / "changes.json", json.dumps(listing, indent=1) + "\n")
    if content := {path: final[path] for path in paths if path in final}:
        with durable(folder / "changes.tar.gz") as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
            write_tar(content, packed)


def load_changes(folder: Path, pristine: Tree) -> Tree:
    """The final workspace again."""
    try:
        listing = {item["path"]: item["change"] for item in json.loads((folder / "changes.json").read_bytes())}
        content: Tree = {}
        if kept := {path for path, change in listing.items() if change != "deleted"}:
            with (folder / "changes.tar.gz").open("rb") as file:
                content = read_tar(file)
        if content.keys() != kept:
            raise ValueError("they do not list the same files")
    except (ValueError, TypeError, KeyError, RecursionError, FileNotFoundError) as error:
        raise InputError(f"{folder}: changes.json or changes.tar.gz is damaged ({error}). Restore both.") from None
    untouched = {path: entry for path, entry in pristine.items() if path not in listing}
    return overlay(untouched, content)  # If the workspace has changed since, the two may no longer fit.


def _change(before: Entry | None, after: Entry | None) -> str:
    if after is None:
        return "deleted"
    if after.kind == "link":
        return "link"
    if before is None:
        return "new"
    return "mode" if replace(before, executable=after.executable) == after else "changed"
