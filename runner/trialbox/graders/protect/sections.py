"""A test runner's sections of the files that it shares with other tools."""

import configparser
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass

from trialbox.core.tree import Entry, file_of
from trialbox.graders.protect.text import text_of


@dataclass(frozen=True)
class _Format:
    settings: Callable[[str], object]
    section: str
    """A pattern for the text that holds them, as it is usually written."""
    may_be_work: bool = False
    """Whether a reference that changes them makes them the agent's."""


def _ini(text: str) -> object:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser if "pytest" in name}


def _cargo(text: str) -> object:
    data = tomllib.loads(text)
    tables = [data.get(key) for key in ("test", "dev-dependencies", "patch", "replace", "profile")]
    targets = (data.get("package", {}), data.get("lib", {}), *data.get("bin", ()))
    keys = ("autotests", "build", "test", "harness")
    return tables, [(key, target[key]) for target in targets for key in keys if key in target]


_TO_NEXT = r"\b.*?(?=^\[|\Z)"
_PYTEST = rf"^\[ *(?:tool[.:])?pytest{_TO_NEXT}"
_REPLACE = r"^[ \t]*(?:replace *\([^()]*\)|(?:replace|toolchain)\b[^\n]*)"
FORMATS = {
    "pyproject.toml": _Format(lambda text: tomllib.loads(text).get("tool", {}).get("pytest"), _PYTEST),
    "setup.cfg": _Format(_ini, _PYTEST),
    "tox.ini": _Format(_ini, _PYTEST),
    "Cargo.toml": _Format(_cargo, rf"^\[+ *(?:test|dev-dependencies|patch|replace|profile){_TO_NEXT}", True),
    "go.mod": _Format(lambda text: " ".join(re.findall(f"(?ms){_REPLACE}", text)).split(), _REPLACE, True),
}


def with_original_settings(
    name: str, original: Entry | None, edited: Entry | None, reference: Entry | None
) -> Entry | None:
    """The edited file with the original's sections, so that its other edits count. Failing that, the original."""
    form = FORMATS[name]
    wanted = _settings(form, original)
    if wanted == _settings(form, edited) or (form.may_be_work and reference and wanted != _settings(form, reference)):
        return edited
    if edited is None:
        return original
    section = re.compile(form.section, re.MULTILINE | re.DOTALL)
    parts = [section.sub("", text_of(edited) or "["), *section.findall(text_of(original) or "")]
    spliced = file_of("\n".join(parts).encode())
    return spliced if _settings(form, spliced) == wanted else original


def _settings(form: _Format, entry: Entry | None) -> object:
    """Those of a file that cannot be read equal nothing."""
    text = text_of(entry) if entry else ""
    try:
        return object() if text is None else form.settings(text)
    except (ValueError, TypeError, AttributeError, RecursionError, configparser.Error):
        return object()
