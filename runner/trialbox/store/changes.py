"""What an agent changed, against the pristine workspace. It is only ever stored, never unpacked on the host."""

import json
from dataclasses import replace
from pathlib import Path

from trialbox.core.archive import write_tar
from trialbox.core.tree import Entry, Tree
from trialbox.store.durable import durable, write_text


def save_changes(folder: Path, pristine: Tree, final: Tree) -> None:
    """changes.json lists every difference. changes.tar holds each entry that is not deleted."""
    paths = sorted(path for path in {*pristine, *final} if pristine.get(path) != final.get(path))
    listing = [{"path": path, "change": _change(pristine.get(path), final.get(path))} for path in paths]
    write_text(folder / "changes.json", json.dumps(listing, indent=1) + "\n")
    if content := {path: final[path] for path in paths if path in final}:
        with durable(folder / "changes.tar") as file:
            write_tar(content, file)


def _change(before: Entry | None, after: Entry | None) -> str:
    if after is None:
        return "deleted"
    if after.kind == "link":
        return "link"
    if before is None:
        return "new"
    return "mode" if replace(before, executable=after.executable) == after else "changed"
