"""Errors as a run records them. Its folder travels, and must not tell how the runner's machine is laid out."""

import os
import re
import sys
import traceback
from itertools import takewhile
from pathlib import Path

from trialbox.core.errors import whole

_START = re.compile(r"(?:(?<![\w./~-])|(?<=://))/(?!/|(?:s?bin|usr|lib\w*|etc|dev|proc|sys)/)|\b[A-Za-z]:\\")
"""The system's own folders are alike everywhere, and are more likely a sandbox's."""
_SEPARATOR = re.compile(r"[/\\]+")
_NAME = re.compile(r"[\w.@+-]*[\w@+-]")
_FRAME = re.compile(r'(?m)^([ |]+File ")(.+?)(?=", line \d)')


def portable(text: str) -> str:
    """With "..." for the folders of this machine. A sandbox's path stays, as its second part is not found here."""
    kept, done = [], 0
    for start in _START.finditer(text):
        if start.start() >= done and (end := _end_of_folders(text, start)):
            kept += [text[done : start.start()], ".../"]
            done = end
    return "".join([*kept, text[done:]])


def _end_of_folders(text: str, start: re.Match[str]) -> int | None:
    """Only the file system can say where a name with spaces ends."""
    steps = (step.end() for step in _SEPARATOR.finditer(text, start.end(), start.end() + 4096))
    ends = list(takewhile(lambda end: os.path.isdir(text[start.start() : end]), steps))
    name = _NAME.match(text, ends[0]) if ends else None
    return ends[-1] if len(ends) > 1 or (name and os.path.lexists(text[start.start() : name.end()])) else None


def portable_traceback() -> str:
    """Of the error that is being handled. Each file is named from where it was imported."""

    def imported(frame: re.Match[str]) -> str:
        file = Path(frame[2])
        names = (file.relative_to(folder).as_posix() for folder in sys.path if folder and file.is_relative_to(folder))
        return frame[1] + min(names, key=len, default=file.name)

    return whole(portable(_FRAME.sub(imported, traceback.format_exc())))
