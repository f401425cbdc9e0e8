"""What an ARC adapter's files imply: its command, and what must be installed."""

import json
import re
from pathlib import Path

from trialbox.agents.arc.files import ENTRY_POINTS, entry_point
from trialbox.core import layout
from trialbox.core.agent import Manifest, Project
from trialbox.core.environment import Install
from trialbox.core.errors import InputError
from trialbox.core.tree import Tree

RUNTIMES = ("python=3.12", "pip", "nodejs=22.12.0", "curl", "lsof")
"""The platform's. Every adapter has them all, so that they share one download."""
SUBMISSION = "arcbench/submission"
"""Below the scratch folder: a copy that the adapter may write to, as on the platform."""

_NAMED_ALIKE = """
anthropic httpx jinja2 jsonschema openai packaging playwright pydantic requests rich setuptools tenacity wheel
anyio attrs certifi charset_normalizer httpcore idna markupsafe pygments tqdm typing_extensions urllib3
"""
PREINSTALLED = {name: name for name in _NAMED_ALIKE.split()}
PREINSTALLED |= {"yaml": "PyYAML", "dotenv": "python-dotenv", "openai_codex": "openai-codex"}
"""The modules that the platform's Python has already, each with its package."""

_IMPORT = re.compile(rb"(?:^|[:;])[^\w\n#]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.M)
_LISTS = ("requirements.txt", "package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc")
_FROM_AN_INDEX = re.compile(rb"[A-Za-z0-9][\w.-]*(?<!\.whl)(?<!\.zip)(?<!\.gz)(\[[\w, .-]*\])?\s*([<>=!~;][^/]*)?")
_NEEDS_FILES = re.compile(rb'"(file:|link:|\.\.?/|workspaces"|(pre|post)?(install|prepare|publish)")|\.tgz"\s*[,}]')


def completed(manifest: Manifest, tree: Tree, source: Path) -> tuple[Manifest, Project | None]:
    """The manifest's `command` holds only a label's further arguments so far."""
    if not (start := entry_point(tree)):
        raise InputError(f"{source}: the arc protocol needs one of {', '.join(ENTRY_POINTS)} here.")
    project = _project(tree, start, source)
    python = f"{layout.PROJECT}/venv/bin/python" if project else "{python}"
    tsx = f"{layout.PROJECT}/app/node_modules/.bin/tsx"
    program = {"main.py": [python], "index.js": ["{node}"], "index.ts": ["{node}", tsx]}
    install = Install(conda=RUNTIMES, needs=manifest.install.needs, check=("{python}", "--version"))
    command = (*program[start], f"{{tmp}}/{SUBMISSION}/{start}", *manifest.command)
    return manifest.model_copy(update={"command": command, "install": install}), project


def _project(tree: Tree, start: str, source: Path) -> Project | None:
    """With only the lists where they name no other file, so that an edit of the code installs nothing again."""
    listed, package = (tree[name].read() if name in tree else b"" for name in _LISTS[:2])
    lines = [
        text for line in listed.removeprefix(b"\xef\xbb\xbf").splitlines() if (text := line.split(b"#")[0].strip())
    ]
    try:
        json.loads(package or "{}")
    except ValueError as error:
        raise InputError(f"{source}: package.json: {error}") from None
    if start == "index.ts" and b'"tsx"' not in package:
        raise InputError(f"{source}: the platform starts index.ts with the adapter's own tsx. Add tsx to package.json.")
    borrowed = {module: PREINSTALLED[module] for module in sorted(_imported(tree) & PREINSTALLED.keys())}
    if not (lines or package or borrowed):
        return None
    stands_alone = all(map(_FROM_AN_INDEX.fullmatch, lines)) and not _NEEDS_FILES.search(package)
    is_plain = stands_alone and all(tree[name].kind == "file" for name in _LISTS if name in tree)
    return Project(files=tuple(name for name in sorted(tree) if name in _LISTS or not is_plain), borrowed=borrowed)


def _imported(tree: Tree) -> set[str]:
    """Generously, and without parsing: the adapter's Python may be newer than the runner's."""
    found = (names for path, entry in tree.items() if path.endswith(".py") for names in _IMPORT.findall(entry.read()))
    return {word.decode() for names in found for word in re.findall(rb"\w+", b" ".join(names))}
