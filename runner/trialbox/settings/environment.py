"""The variables that the user has set."""

import io
import os
from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream
from dotenv.variables import parse_variables

from trialbox.core.errors import Problems
from trialbox.core.text_files import read_text

MAX_MB = 1
DOTENV = Path(".env")


def variables() -> dict[str, str]:
    """The environment over `.env`. The file's values are never exported, so no child process inherits a key."""
    return {name: value for name, value in (*_dotenv().items(), *os.environ.items()) if value}


def _dotenv() -> Mapping[str, str]:
    values, problems = dict[str, str](), Problems()
    room = 2 * MAX_MB << 20
    for binding in parse_stream(io.StringIO(read_text(DOTENV, MAX_MB) if DOTENV.is_file() else "")):
        text, line = binding.original
        line += text[: len(text) - len(text.lstrip())].count("\n")  # Blank lines before it are part of it.
        known = ChainMap[str, str](values, os.environ)
        parts = [part.resolve(known) for part in parse_variables(binding.value or "")]
        if binding.error:
            problems.add(f"{DOTENV}, line {line}: cannot read this. Write NAME=value.")
        elif (room := room - sum(map(len, parts))) < 0:
            problems.add(f"{DOTENV}, line {line}: with each ${{NAME}} filled in, it passes {2 * MAX_MB} MB. Use fewer.")
            break
        elif binding.key:
            values[binding.key] = "".join(parts)
    problems.raise_any()
    return values
