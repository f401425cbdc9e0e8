"""An agent's name or folder to an Agent."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from trialbox import assets
from trialbox.agents.manifest import read_manifest
from trialbox.core.agent import Agent, AgentEntry
from trialbox.core.documents import require_text_name
from trialbox.core.errors import InputError, suggest
from trialbox.core.frozen import digest_of
from trialbox.core.tree import is_dotenv, read_tree, tree_digest

MANIFEST = "adapter.toml"


def load_agent(label: str, private: Collection[Path] = (), entries: Mapping[str, AgentEntry] | None = None) -> Agent:
    """A label of the configuration wins over a shipped name, and that over a folder; `./codex` is the folder.

    No sandbox sees the private paths.
    """
    shipped, entry = assets.names(assets.ADAPTERS), (entries or {}).get(label)
    given, at, version = label.rpartition("@")
    if entry or not (at and given and version) or os.path.isdir(os.path.expanduser(label)):
        given, version = (entry and entry.adapter) or label, ""
    folder = assets.ADAPTERS / given if given in shipped else Path(os.path.abspath(os.path.expanduser(given)))
    if not given or not folder.is_dir():
        choices = suggest(given, {*shipped, *(entries or ())} - {label})
        raise InputError(f"unknown agent {given!r}: it is neither a shipped agent nor a folder. {choices}")
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: no {MANIFEST} here. An agent's folder needs one, with at least `command = [...]`.")

    def unseen(item: os.DirEntry[str]) -> bool:
        is_run = item.is_dir() and os.path.exists(os.path.join(item, "run_meta.json"))
        return is_run or is_dotenv(item.name) or Path(item).resolve() in private

    if folder.resolve() in private:
        raise InputError(f"{folder}: an agent sees its own folder, so that cannot be a task too. Keep them apart.")
    tree = read_tree(folder, unseen)
    manifest = read_manifest(folder / MANIFEST, entry or AgentEntry(version=version or None), tree)
    return Agent(
        name=require_text_name(folder, label if entry else folder.name + f"@{version}" * bool(version)),
        manifest=manifest,
        folder=folder,
        files=() if given in shipped and list(tree) == [MANIFEST] else tuple(sorted(tree)),
        digest=digest_of(manifest, tree_digest({path: tree[path] for path in tree if path != MANIFEST})),
        shipped=given in shipped,
    )
