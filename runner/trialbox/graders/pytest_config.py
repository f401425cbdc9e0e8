"""pytest's section of the files that it shares with other tools."""

import configparser
import re
import tomllib

from trialbox.core.tree import Entry, file_of

SHARED = re.compile(r"(^|/)(pyproject\.toml|setup\.cfg|tox\.ini)$")
_SECTION = re.compile(r"^\[ *(?:tool[.:])?pytest\b.*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL)


def with_original_settings(path: str, original: Entry | None, edited: Entry | None) -> Entry | None:
    """The edited file with the original's pytest section, so that its other edits count. Failing that, the original."""
    if _settings(path, original) == _settings(path, edited):
        return edited
    if edited is None:
        return original
    sections = _SECTION.findall(_text(original) or "")
    spliced = file_of("\n".join([_SECTION.sub("", _text(edited) or "["), *sections]).encode())
    return spliced if _settings(path, spliced) == _settings(path, original) else original


def _text(entry: Entry | None) -> str | None:
    if entry is None or entry.kind != "file" or entry.size > 1 << 20:
        return None
    try:
        return entry.read().decode()
    except UnicodeDecodeError:
        return None


def _settings(path: str, entry: Entry | None) -> object:
    """Those of a file that cannot be read equal nothing."""
    if entry is None:
        return None
    if (text := _text(entry)) is None:
        return object()
    try:
        if path.endswith(".toml"):
            return tomllib.loads(text).get("tool", {}).get("pytest")
        parser = configparser.RawConfigParser()
        parser.read_string(text)
        return {name: dict(parser[name]) for name in parser if "pytest" in name} or None
    except (ValueError, AttributeError, RecursionError, configparser.Error):
        return object()
