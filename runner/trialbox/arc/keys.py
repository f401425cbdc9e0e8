"""Finds keys in what is about to be uploaded. It names the place, and never the key."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from dotenv import dotenv_values

from trialbox.agents.arc.files import is_secret
from trialbox.core.errors import InputError
from trialbox.core.tree import Tree
from trialbox.core.zips import read_zip

_SHAPES = re.compile(
    rb"(?<![A-Za-z0-9_-])((?:sk|ak)-[\w-]{20,}|AKIA[A-Z0-9]{16}|AIza[\w-]{35}|gh[opsur]_\w{36,}|github_pat_\w{40,}"
    rb"|(?:hf|npm|gsk)_[A-Za-z0-9]{30,}|(?:xox[abpr]|glpat|xai|pypi)-[A-Za-z0-9]{10}[\w-]{10,})"
    rb"|(?<![\w-])(eyJ[\w-]{10,}+\.eyJ[\w-]{10,}|[0-9a-f]{32}\.[A-Za-z0-9]{16}\b)|://[^/\s:@]{1,99}:([^/\s@$]{16,200})@"
    rb"|PRIVATE KEY-----(?:\s|\\n|(?:Proc-Type|DEK-Info): [\w,-]++)++([A-Za-z0-9+/]{40})"
    rb"|(?i:api_?key|(?:secret|llm|model)_?key|secret|(?:auth|access|refresh)_?token)"
    rb"(?:(?:: ?str|[\"'\]]{0,2}) {0,3}[:=]|[\"'],|[\"']\) or) {0,3}[\"']?"
    rb"((?=[\w+/-]{0,60}\d)[\w+/-]{24,})(?![\w.(\[+/-])"
)
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW", re.IGNORECASE)
_PLACEHOLDER = re.compile(rb"(?i:example|placeholder|changeme|x{6}|1234567|abcdefg)|your|YOUR|dummy|fake")


def known_secrets(variables: Mapping[str, str], folder: Path) -> dict[bytes, str]:
    """The user's own, whatever their shape, each with where it is kept."""
    found = {name: value for name, value in variables.items() if _SECRET_NAME.search(name)}
    for file in folder.iterdir() if folder.is_dir() else ():
        if is_secret(file.name) and file.is_file():
            text = file.read_text(encoding="utf-8-sig", errors="replace")
            values = dotenv_values(stream=io.StringIO(text)) if "env" in file.name else {}
            found |= {
                f"{name} in {file.name}": value or "" for name, value in values.items() if _SECRET_NAME.search(name)
            }
            if file.name.lower() == "account.txt":
                found["the password in account.txt"] = "".join(text.splitlines()[1:2])
    values_ = {value.strip().encode(errors="replace"): name for name, value in found.items()}
    return {value: name for value, name in values_.items() if _could_be_one(value, 8, 6) and not value.startswith(b"/")}


def keys_in(tree: Tree, known: Mapping[bytes, str], depth: int = 0) -> Iterator[str]:
    for path, entry in sorted(tree.items()):
        if any(map(is_secret, path.split("/"))):
            yield f"{path} is a file of keys or accounts"
            continue
        content = entry.read()
        if content.startswith(b"PK\x03\x04") and depth < 2:  # Such as an earlier bundle.
            with suppress(InputError):
                yield from (f"{path}: {found}" for found in keys_in(read_zip(Path(path), content), known, depth + 1))
        if content.startswith((b"\xff\xfe", b"\xfe\xff")):  # UTF-16, as PowerShell writes.
            content = content.replace(b"\0", b"")
        found = [(content.index(value), f"the value of {name}") for value, name in known.items() if value in content]
        shaped = (match for match in _SHAPES.finditer(content) if _could_be_one(match[match.lastindex or 0], 16, 10))
        found += ((match.start(), "what looks like a key") for match in shaped)
        lines = {content.count(b"\n", 0, place) + 1: what for place, what in reversed(found[:20])}
        yield from (f"{path}:{line} holds {what}" for line, what in sorted(lines.items()))


def _could_be_one(value: bytes, length: int, variety: int) -> bool:
    is_words = re.fullmatch(rb"[A-Z_-]+|[A-Z]?[a-z_-]+([A-Z][a-z]+)*|([A-Za-z]+\d{0,2}[_-]){3,}[A-Za-z]+\d{0,2}", value)
    return len(value) >= length and len(set(value)) >= variety and not is_words and not _PLACEHOLDER.search(value)
