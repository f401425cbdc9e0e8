"""What a Python or JavaScript file imports, near enough."""

import re

from trialbox.core.tree import Entry
from trialbox.graders.protect.text import text_of

CODE = re.compile(r"\.(py|[cm]?[jt]sx?)$")


def imported_by(path: str, entry: Entry) -> set[str]:
    """Every word on an import line, or every step of an imported path."""
    text = text_of(entry) or ""
    if path.endswith(".py"):
        return set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^[ \t]*(?:from|import) .*", text))))
    paths = re.findall(r"""\b(?:require|import|from)[ (]+["'`](\.[^"'`\n]*)""", text)
    return {CODE.sub("", step) for path in paths for step in path.split("/")}
