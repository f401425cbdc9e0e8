"""Bytes to text, for the files that people write."""

import errno
import os
import stat
from pathlib import Path

from trialbox.core.errors import InputError, nearest

MAX_TEXT_MB = 64
_HEAD = 1 << 20
_PASTED = {
    "\u00a0": "a no-break space. Type a plain one",
    "\u3000": "a full-width space. Type a plain one",
    "\u200b": "a zero-width space. Type the line again",
    "\ufeff": "a byte-order mark. Type the line again",
    "\u201c": "a curly quote. Type a straight one",
    "```": "a Markdown fence. Remove it",
}


def read_text(path: Path, most_mb: int = MAX_TEXT_MB) -> str:
    return decode(read_bytes(path, most_mb), path)


def read_bytes(path: Path, most_mb: int = MAX_TEXT_MB) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # Reading a pipe or a device might never end.
            raise InputError(f"{path}: it is a folder, pipe or device. A file is wanted here.")
        require_size(status.st_size, path, most_mb)
        return path.read_bytes()
    except OSError as error:
        hint = _meant(path) if error.errno == errno.ENOENT else ""
        raise InputError(f"{path}: {error.strerror}. {hint}".rstrip()) from None


def read_head(path: Path) -> bytes:
    """Enough to tell what kind of file it is, however large."""
    with path.open("rb") as file:
        return file.read(_HEAD)


def require_size(size: int, source: object, most_mb: int = MAX_TEXT_MB) -> None:
    if size > most_mb << 20:
        raise InputError(f"{source}: it has more than {most_mb} MB, the most for such a file. Make it smaller.")


def decode(content: bytes, source: object) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}: not UTF-8 text (line {line}). Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{source}: not UTF-8 text (it holds NUL bytes). Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def pasted(text: str, line: int) -> str:
    """A sentence on what an editor hardly shows, if that is in a line that does not parse or in the one before."""
    near = reversed(list(enumerate(text.split("\n")[:line], 1))[-2:])
    return next((f"Line {n} has {what}." for n, one in near for sign, what in _PASTED.items() if sign in one), "")


def _meant(path: Path) -> str:
    others = set(os.listdir(path.parent)) - {path.name} if os.access(path.parent, os.R_OK) else ()
    return nearest(path.name, others, 0.8)
