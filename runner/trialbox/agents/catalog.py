"""An agent's name, folder or zip to an Agent."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from trialbox import assets, loaded
from trialbox.agents.arc import files as arc
from trialbox.agents.arc.loading import completed
from trialbox.agents.manifest import read_manifest
from trialbox.core.agent import Agent, AgentEntry, ArcCall, Manifest
from trialbox.core.documents import read_document, require_text_name
from trialbox.core.errors import InputError, coded, suggest
from trialbox.core.frozen import digest_of
from trialbox.core.runs import is_run
from trialbox.core.tree import Tree, below, is_dotenv, read_tree, tree_digest
from trialbox.core.zips import read_zip

MANIFEST = "adapter.toml"
_NO_CALL = "agent {!r} is no ARC adapter, so `call` would change nothing. Remove it."


@coded("bad_agent")
def load_agent(
    label: str,
    private: Collection[Path] = (),
    entries: Mapping[str, AgentEntry] | None = None,
    call: ArcCall | None = None,
    env_allow: Sequence[str] = (),
) -> Agent:
    """A label of the configuration wins over a shipped name, and that over a folder; `./codex` is the folder.

    No sandbox sees the private paths. The call is for an ARC adapter whose label names none.
    """
    shipped, entry = assets.names(assets.ADAPTERS), (entries or {}).get(label)
    if entry and entry.command:
        return _allowing(_from_command(label, entry, private), (*entry.env_allow, *env_allow))
    given, at, version = label.rpartition("@")
    if entry or not (at and given and version) or os.path.exists(os.path.expanduser(label)):
        given, version = (entry and entry.adapter) or label, ""
    source = assets.ADAPTERS / given if given in shipped else _place(given, is_configured=bool(entry))
    is_zip = source.suffix.lower() == ".zip" and source.is_file()
    if not given or not (is_zip or source.is_dir()):
        choices = suggest(given, {*shipped, *loaded.named(loaded.AGENTS), *(entries or ())} - {label})
        raise InputError(f"unknown agent {given!r}: it is neither a shipped agent nor a folder or zip. {choices}")
    if source.resolve() in private:
        raise InputError(f"{source}: an agent sees its own folder, so that cannot be a task too. Keep them apart.")
    if is_zip:
        root = arc.agent_root(whole := read_zip(source), source)
        tree, declared = arc.without_private(below(whole, root)), None
    else:
        root, declared = "", source / MANIFEST if (source / MANIFEST).is_file() else None
        tree = _read_folder(source, private, not declared or read_document(declared).get("protocol") == "arc")
        if not declared and not arc.entry_point(tree):
            raise InputError(
                f"{source}: no {MANIFEST} here. An agent's folder needs one, with at least `command = [...]`, or else "
                f"an ARC adapter's {', '.join(arc.ENTRY_POINTS)}."
            )
    options = entry or AgentEntry(version=version or None)
    manifest, project = read_manifest(declared or Manifest(protocol="arc"), source, options, tree), None
    if manifest.protocol == "arc":
        manifest = manifest.model_copy(update={"call": options.call or call or manifest.call or "compatible"})
        manifest, project = completed(manifest, tree, source)
    elif options.call or manifest.call:
        raise InputError(_NO_CALL.format(label))
    name = label if entry else (source.stem if is_zip else source.name) + f"@{version}" * bool(version)
    agent = Agent(
        name=require_text_name(source, name),
        manifest=manifest,
        folder=source,
        root=root,
        files=() if given in shipped and list(tree) == [MANIFEST] else tuple(sorted(tree)),
        project=project,
        digest=digest_of(manifest, tree_digest({path: tree[path] for path in tree if path != MANIFEST})),
        shipped=given in shipped,
    )
    return _allowing(agent, (*options.env_allow, *env_allow))


def _place(given: str, is_configured: bool) -> Path:
    """A configuration that came along with a bundle still has the paths of the other side."""
    path = Path(os.path.abspath(os.path.expanduser(given)))
    if path.exists():
        return path
    return loaded.named(loaded.AGENTS).get(loaded.name_of(path) if is_configured else given, path)


def _from_command(label: str, entry: AgentEntry, private: Collection[Path]) -> Agent:
    assert entry.command
    folder = _place(entry.adapter, is_configured=True) if entry.adapter else Path()
    if entry.adapter and (not folder.is_dir() or folder.resolve() in private):
        raise InputError(f"agent {label!r}: beside a command, `adapter` must be a folder of the agent's own files.")
    if entry.call:
        raise InputError(_NO_CALL.format(label))
    tree = _read_folder(folder, private, is_arc=False) if entry.adapter else {}
    # It could not start, and would be scored as an agent that failed.
    for word in () if entry.adapter else entry.command:
        is_script = word in entry.command[:2] and re.search(r"^\./|\.(sh|py|[cm]?js)$", word) and os.path.isfile(word)
        if is_script or "{adapter}" in word:
            raise InputError(
                f"agent {label!r}: no sandbox sees {word}. Name the folder that holds it with `adapter = DIR` beside "
                f"the command, and write {{adapter}}/{os.path.basename(word)}."
            )
    given = Manifest(command=entry.command, version=entry.version or "")
    manifest = read_manifest(given, folder if entry.adapter else Path(label), entry, tree)
    digest = digest_of(manifest, tree_digest(tree))
    return Agent(name=label, manifest=manifest, folder=folder, files=tuple(sorted(tree)), digest=digest, shipped=False)


def _allowing(agent: Agent, names: Sequence[str]) -> Agent:
    if not names:
        return agent
    manifest = agent.manifest.model_copy(update={"env_allow": (*agent.manifest.env_allow, *names)})
    return agent.model_copy(update={"manifest": manifest, "digest": digest_of(agent.digest, names)})


def _read_folder(folder: Path, private: Collection[Path], is_arc: bool) -> Tree:
    def unseen(item: os.DirEntry[str]) -> bool:
        is_left_out = arc.is_left_out(item) if is_arc else is_dotenv(item.name)
        return is_left_out or (item.is_dir() and is_run(item)) or Path(item).resolve() in private

    return read_tree(folder, unseen)
