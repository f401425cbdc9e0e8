"""Reads an adapter.toml, and finds the mistakes that would keep its agent from starting."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from posixpath import normpath

from trialbox import assets, registry
from trialbox.core.agent import AgentEntry, Manifest
from trialbox.core.documents import read_document, validate
from trialbox.core.environment import Install
from trialbox.core.errors import InputError, Problems, nearest, suggest
from trialbox.core.tree import Tree

DOCKERFILE = "Dockerfile"
MARKS = ("{adapter}", "{agent}", "{workspace}", "{python}", "{node}")


def read_manifest(given: Path | Manifest, source: Path, entry: AgentEntry, tree: Tree) -> Manifest:
    """With the entry's version and options in it, and all that must be installed."""
    path = given if isinstance(given, Path) else source
    manifest = validate(Manifest, read_document(given), path) if isinstance(given, Path) else given
    problems = Problems()
    with problems:
        registry.load("protocols", manifest.protocol)
    for name in manifest.home:
        if name != PurePosixPath(name).as_posix() or {"", ".", "..", "~"} & set(name.split("/")):
            problems.add(f"home: {name!r} must be a plain path below the home folder.")
    for name in manifest.env | entry.env:
        if not name or "=" in name:
            problems.add(f'env: {name!r} is no variable\'s name. Write NAME = "value".')
    for problem in _mistakes(manifest.command, tree):
        problems.add(f"command: {problem}")
    with problems:
        install = _arc_install(manifest) if manifest.protocol == "arc" else _install(manifest, tree)
        version = _version(manifest, entry.version, bool(install.dockerfile))
    problems.raise_any(f"{path}: ")
    changes = {"version": version, "install": install.filled({"version": version}), "env": manifest.env | entry.env}
    return manifest.model_copy(update={**changes, "command": manifest.command + entry.args})


def _version(manifest: Manifest, asked: str | None, is_built: bool) -> str:
    if asked in (None, manifest.version):
        return manifest.version
    if not re.fullmatch(r"\d[\w.+-]*", asked or ""):
        raise InputError(f"{asked!r} is not one version. Give it exactly, as in {manifest.version or '1.2.3'}.")
    if not is_built and "{version}" not in manifest.model_dump_json():
        raise InputError(f"version {asked} would change nothing, since the mark {{version}} is nowhere in this file.")
    return asked or ""


def _arc_install(manifest: Manifest) -> Install:
    chosen = manifest.model_fields_set & {"command", "follow_up", "mcp"}
    if chosen := chosen | {f"install.{key}" for key in manifest.install.model_fields_set - {"needs"}}:
        raise InputError(f"{min(chosen)}: an ARC adapter's own files say how it is installed and started. Remove it.")
    return manifest.install


def _install(manifest: Manifest, tree: Tree) -> Install:
    install, images = manifest.install, assets.names(assets.IMAGES)
    if install.image and install.image not in images:
        raise InputError(
            f"install.image: no shipped image is named {install.image!r}. {suggest(install.image, images)}"
        )
    dockerfile = DOCKERFILE if install.dockerfile is None and DOCKERFILE in tree else install.dockerfile
    if dockerfile and (dockerfile := normpath(dockerfile)) not in tree:
        raise InputError(
            f"install.dockerfile: {dockerfile} is not in the adapter's folder. {nearest(dockerfile, tree)}"
        )
    conda = install.with_runtimes([*manifest.command, *install.check, *manifest.env.values()]).conda
    if dockerfile and (conda or install or install.image):
        raise InputError(
            f"the agent comes from its {dockerfile} or from packages, {{python}} and {{node}}, not both. Install them "
            'there, or set dockerfile = "" under [install].'
        )
    return install.model_copy(update={"conda": conda, "dockerfile": dockerfile or None})


def _mistakes(command: Sequence[str], tree: Tree) -> Iterator[str]:
    """An agent that cannot even start would be scored as one that failed."""
    if command and not command[0].strip():
        yield "its first word is empty. Name a program."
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
