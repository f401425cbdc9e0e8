"""An adapter's files, from a folder, a zip or a git repository."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from posixpath import normpath
from urllib.parse import unquote

from trialbox import assets
from trialbox.agents.arc import files
from trialbox.core.errors import InputError
from trialbox.core.tree import FOLDER, Entry, Tree, below, parents, read_tree
from trialbox.core.zips import read_zip
from trialbox.graders.protect import matcher

_URL = re.compile(r"(https?|ssh|git|file)://.+|\w[\w.-]*@\w[\w.-]*:.+")


def locate(source: str, scratch: Path) -> Path:
    """A folder of the user's wins over the shipped adapter of that name."""
    if os.path.exists(path := os.path.expanduser(source)):
        return Path(os.path.abspath(path))
    if source == "arc":
        return assets.ADAPTERS / "arc"
    if not _URL.fullmatch(source):
        raise InputError(f"{source!r} is neither a folder, a zip nor a git URL.")
    return _checkout(source, scratch / "checkout")


def name_of(source: str) -> str:
    last = re.split(r"[/:]", source.rstrip("/"))[-1] if _URL.fullmatch(source) else Path(source).resolve().name
    return re.sub(r"(?i)\.(git|zip)$", "", last) or "adapter"


def read_adapter(
    path: Path, shown: str, exclude: Sequence[str] = (), skip: Path | None = None
) -> tuple[Tree, list[str]]:
    """The files that belong in its zip, and the paths that were left out."""
    try:
        is_excluded, left_out = matcher(tuple(exclude)), []
    except ValueError as error:
        raise InputError(f"--exclude: {error}.") from None

    def is_left_out(item: os.DirEntry[str]) -> bool:
        name = Path(item).relative_to(path).as_posix() + "/" * item.is_dir()
        if found := files.is_left_out(item) or is_excluded(name) or Path(item).resolve() == skip:
            left_out.append(name)
        return found

    whole = read_tree(path, is_left_out) if path.is_dir() else read_zip(path)
    holding = {folder for name, entry in whole.items() if entry != FOLDER for folder in parents(name)}
    emptied = {folder for name in left_out for folder in parents(name.rstrip("/"))} - holding
    # Or a run that left `results/` behind would change the zip, which would then count as a new entry.
    whole = {name: entry for name, entry in whole.items() if emptied.isdisjoint((name, *parents(name)))}
    if path.is_dir() and not whole:
        raise files.incomplete(whole, shown)
    tree = below(whole, root := files.agent_root(whole, shown))
    if files.missing_files(tree):
        raise files.incomplete(tree, shown)
    left_out += (name for name in whole if "/" not in name and root not in ("", f"{name}/"))
    return _without_links(tree, shown), sorted(left_out)


def _without_links(tree: Tree, shown: str) -> Tree:
    """The platform would unpack a link as a file that holds its target's name. So each becomes a copy."""

    def copies(path: str, entry: Entry, depth: int = 0) -> dict[str, Entry]:
        if entry.kind != "link":
            return {"": entry}
        target = normpath(os.path.join(os.path.dirname(path), entry.identity))
        if target not in tree or path.startswith(f"{target}/") or depth > 8:
            raise InputError(
                f"{shown}: {path} is a link to {entry.identity}, which cannot be packed. Copy or remove it."
            )
        inside = [name for name in tree if tree[target] == FOLDER and name.startswith(f"{target}/")]
        return {
            name.removeprefix(target) + rest: found
            for name in (target, *inside)
            for rest, found in copies(name, tree[name], depth + 1).items()
        }

    return {path + rest: found for path, entry in tree.items() for rest, found in copies(path, entry).items()}


def _checkout(url: str, folder: Path) -> Path:
    """`URL/tree/REF/FOLDER` is read as a forge's web page, whose REF may have slashes of its own."""
    address, *rest = re.split(r"(?:/-)?/tree/", url, maxsplit=1) if url.startswith("http") else [url]
    folder.mkdir()

    def git(*arguments: str) -> str:
        argv = ["git", "-c", "core.autocrlf=false", "-c", "core.eol=lf", "-C", str(folder), *arguments]
        env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
        done = subprocess.run(argv, capture_output=True, errors="replace", env=env, check=False)
        if done.returncode:
            raise InputError(f"git cannot fetch it: {' '.join(done.stderr.split())}")
        return done.stdout

    git("init", "--quiet")
    git("remote", "add", "--", "origin", address)
    ref, inner = "HEAD", unquote("".join(rest)).strip("/")
    if inner:
        refs = re.findall(r"\trefs/(?:heads|tags)/(.+)", git("ls-remote", "origin"))
        ref = max((name for name in refs if f"{inner}/".startswith(f"{name}/")), key=len, default=inner.split("/")[0])
    git("fetch", "--quiet", *(["--depth=1"] if address.startswith(("https", "ssh")) else []), "--", "origin", ref)
    git("checkout", "--quiet", "FETCH_HEAD")
    git("submodule", "--quiet", "update", "--init", "--recursive")
    chosen = (folder / inner.removeprefix(ref).lstrip("/")).resolve()
    if not chosen.is_dir() or not chosen.is_relative_to(folder.resolve()):
        raise InputError(f"{ref} has no folder {inner.removeprefix(ref).lstrip('/')}.")
    return chosen
