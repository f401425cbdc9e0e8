"""An agent's name or folder to an Agent."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath
from posixpath import normpath

from trialbox import assets, registry
from trialbox.core.agent import Agent, Manifest
from trialbox.core.documents import read_document, require_text_name, validate
from trialbox.core.errors import InputError, nearest, suggest
from trialbox.core.frozen import digest_of
from trialbox.core.tree import Tree, is_dotenv, read_tree, tree_digest

MANIFEST = "adapter.toml"
MARKS = ("{adapter}", "{agent}", "{workspace}")


def load_agent(given: str, private: Collection[Path] = ()) -> Agent:
    """A shipped name wins over a folder of that name; `./codex` is the folder. No sandbox sees the private paths."""
    shipped = assets.names(assets.ADAPTERS)
    folder = assets.ADAPTERS / given if given in shipped else Path(os.path.abspath(os.path.expanduser(given)))
    if not given or not folder.is_dir():
        raise InputError(
            f"unknown agent {given!r}: it is neither a shipped agent nor a folder. {suggest(given, shipped)}"
        )
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: no {MANIFEST} here. An agent's folder needs one, with at least `command = [...]`.")
    manifest = _read_manifest(folder / MANIFEST)

    def unseen(item: os.DirEntry[str]) -> bool:
        is_run = item.is_dir() and os.path.exists(os.path.join(item, "run_meta.json"))
        return is_run or is_dotenv(item.name) or Path(item).resolve() in private

    if folder.resolve() in private:
        raise InputError(f"{folder}: an agent sees its own folder, so that cannot be a task too. Keep them apart.")
    tree = read_tree(folder, unseen)
    if problem := next(_mistakes(manifest.command, tree), None):
        raise InputError(f"{folder / MANIFEST}: command: {problem}")
    return Agent(
        name=require_text_name(folder, folder.name),
        manifest=manifest,
        folder=folder,
        files=() if given in shipped and list(tree) == [MANIFEST] else tuple(sorted(tree)),
        digest=digest_of(manifest, tree_digest({path: tree[path] for path in tree if path != MANIFEST})),
        shipped=given in shipped,
    )


def _read_manifest(path: Path) -> Manifest:
    manifest = validate(Manifest, read_document(path), path)
    install, images = manifest.install, assets.names(assets.IMAGES)
    try:
        registry.load("protocols", manifest.protocol)
        if install.image and install.image not in images:
            raise InputError(
                f"install.image: no shipped image is named {install.image!r}. {suggest(install.image, images)}"
            )
        for name in manifest.home:
            if name != PurePosixPath(name).as_posix() or {"", ".", "..", "~"} & set(name.split("/")):
                raise InputError(f"home: {name!r} must be a plain path below the home folder.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    runtimes = install.with_runtimes([*manifest.command, *install.check, *manifest.env.values()]).conda
    pinned = install.model_copy(update={"conda": runtimes}).filled({"version": manifest.version})
    return manifest.model_copy(update={"install": pinned})


def _mistakes(command: Sequence[str], tree: Tree) -> Iterator[str]:
    """An agent that cannot even start would be scored as one that failed."""
    for index, word in enumerate(command):
        mark, _, name = word.partition("/")
        entry = tree.get(normpath(name))
        if mark == "{adapter}" and normpath(name) != "." and not re.search(r"[\s{;&|]", name):
            if entry and entry.kind == "link":
                entry = tree.get(normpath(PurePosixPath(name).parent / entry.identity))
            if not entry:
                yield f"{name} is not in the adapter's folder. {nearest(name, tree) or 'Copy it there.'}"
            elif index == 0 and not entry.executable:
                yield f"{name} is not executable. Run `chmod +x` on it, or put its interpreter first."
        elif mark.startswith("{") and mark not in MARKS and (hint := nearest(mark, MARKS, 0.8)):
            yield f"unknown mark {mark}. {hint}"
        elif index < 2 and "{adapter}" not in "".join(command) and "." in word and normpath(word) in tree:
            yield f"the command starts in the workspace, where {word} is not. Write {{adapter}}/{normpath(word)}."
