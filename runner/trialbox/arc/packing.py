"""An adapter to a zip that the platform accepts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from trialbox.arc.keys import keys_in, known_secrets
from trialbox.arc.sources import locate, read_adapter
from trialbox.core.errors import InputError, whole
from trialbox.core.zips import write_zip
from trialbox.settings import variables

MAX_BYTES = 50_000_000


@dataclass(frozen=True)
class Packed:
    path: Path
    files: int
    left_out: list[str]


def pack(source: str, archive: Path, exclude: Sequence[str] = (), skip: Path | None = None) -> Packed:
    """The archive's folder is scratch space. `skip` is an earlier zip that may lie among the files."""
    folder = locate(source, archive.parent)
    tree, left_out = read_adapter(folder, source, exclude, skip)
    if odd := next((name for name in tree if name != whole(name)), None):
        raise InputError(f"{source}: the name {odd!a} is not UTF-8. Rename it.")
    if found := list(keys_in(tree, known_secrets(variables(), folder))):
        places = "".join(f"\n  {line}" for line in found[:20])
        raise InputError(
            f"{source} would upload a key:{places}\nRead it from the environment, or leave the file out with --exclude."
        )
    write_zip(tree, archive)
    if (size := archive.stat().st_size) > MAX_BYTES:
        largest = sorted(tree, key=lambda name: -tree[name].size)[:3]
        listed = ", ".join(f"{name} ({tree[name].size / 1e6:.1f} MB)" for name in largest)
        raise InputError(
            f"{source}: the zip has {size / 1e6:.1f} MB, and the platform takes {MAX_BYTES / 1e6:.0f}. The largest "
            f"files are {listed}. Leave them out with --exclude, and download a binary when the adapter starts."
        )
    return Packed(archive, sum(entry.kind == "file" for entry in tree.values()), left_out)
