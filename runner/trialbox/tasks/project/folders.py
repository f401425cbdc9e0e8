"""Which folders are packs, and which template each belongs to. A broken pack is still one, so that it is reported."""

import os
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from trialbox.core.errors import InputError, nearest
from trialbox.core.pack import CHECKLIST, MANIFEST, Manifest
from trialbox.core.text_files import read_head
from trialbox.tasks.slips import TASK_FILES

SUFFIX = "-validate"
_DOCUMENT = Manifest.model_fields["requirements"].default


def _holds(folder: Path, *names: str) -> bool:
    return any(os.path.isfile(folder / name) for name in names)


def is_pack(folder: Path) -> bool:
    """A task of another format may be called `input-validate`, and a template may have a manifest.toml of its own."""
    if folder.name.endswith(SUFFIX):
        is_beside_one = _holds(folder.parent / folder.name.removesuffix(SUFFIX), _DOCUMENT) and os.path.isdir(folder)
        return _holds(folder, MANIFEST, CHECKLIST) or (is_beside_one and not _holds(folder, *TASK_FILES))
    if _holds(folder, MANIFEST) and not os.path.isdir(f"{folder}{SUFFIX}"):
        with suppress(OSError):
            return _holds(folder, CHECKLIST) or b"[[blackbox]]" in read_head(folder / MANIFEST)
    return False


def packs_in(parent: Path) -> dict[Path, Path]:
    """The pack of each folder here that is a pack or a template."""
    children, packs = [], {}
    with suppress(OSError):
        children = sorted(parent.iterdir())
    for pack in filter(is_pack, children):
        packs[pack] = pack
        if template := _template(pack):
            packs[template] = pack
    for pack in [pack for pack in packs.values() if not _template(pack)]:
        meant = {f"{child.name}{SUFFIX}": child for child in children if _holds(child, _DOCUMENT)}
        for name in get_close_matches(pack.name, meant, 1, 0.8):
            packs.setdefault(meant[name], pack)
    return packs


def _template(pack: Path) -> Path | None:
    name = pack.name.removesuffix(SUFFIX)
    return pack.parent / name if name not in ("", pack.name) and (pack.parent / name).is_dir() else None


def template_of(pack: Path) -> Path:
    if template := _template(pack):
        return template
    others = [child.name for child in pack.parent.iterdir() if child.is_dir() and not is_pack(child)]
    if not pack.name.endswith(SUFFIX):
        hint = nearest(pack.name, (f"{name}{SUFFIX}" for name in others)) or "Rename it."
        raise InputError(f"{pack}: a pack's name is its template's with {SUFFIX} added. {hint}")
    name = pack.name.removesuffix(SUFFIX)
    raise InputError(f"{pack}: its template {name}/ is not beside it. {nearest(name, others) or 'Add it.'}")
