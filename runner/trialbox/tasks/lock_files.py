"""Reads a workspace's manifests and lock files, the same however they were saved."""

import json
import posixpath
from functools import lru_cache
from typing import Any

from trialbox.core.documents import parse_document
from trialbox.core.errors import InputError
from trialbox.core.text_files import decode, require_size
from trialbox.core.tree import Entry, Tree, file_of


def text_in(workspace: Tree, path: str) -> str:
    """Empty if there is no such file."""
    if (entry := workspace.get(path)) and entry.kind == "link":
        entry = workspace.get(posixpath.normpath(posixpath.join(posixpath.dirname(path), entry.identity)))
    if not entry:
        return ""
    require_size(entry.size, path)
    return decode(entry.read(), path).strip()


def table_in(workspace: Tree, path: str) -> dict[str, Any]:
    """Shared between callers, so never to be changed."""
    return _parsed(path, text) if (text := text_in(workspace, path)) else {}


@lru_cache(8)
def _parsed(path: str, text: str) -> dict[str, Any]:
    if not path.endswith(".json"):
        return parse_document(text, ".yaml" if path.endswith(".yaml") else ".toml", path)
    try:
        return dict(json.loads(text))  # npm takes a key twice, and "//" often is.
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {error}. Repair it.") from None


def text_file(text: str) -> Entry:
    return file_of(f"{text}\n".encode())


def unsupported(path: str, what: str) -> InputError:
    return InputError(f"{path}: {what} is not supported. Give the task an image or a dockerfile instead.")
