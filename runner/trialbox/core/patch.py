"""The difference between two trees, as `git apply` takes it."""

import base64
import hashlib
import io
import os
import zlib
from collections.abc import Iterable, Iterator
from difflib import unified_diff
from itertools import takewhile
from operator import eq

from trialbox.core.tree import FOLDER, Entry, Tree

MAX_MATCHED = 25_000_000
"""Of the two files' numbers of lines, multiplied. Past it, matching them could take minutes."""
_NO_NEWLINE = b"\n\\ No newline at end of file\n"


def patch_of(before: Tree, after: Tree, paths: Iterable[str]) -> Iterator[bytes]:
    """What goes is listed before what comes, since a file may give way to a folder."""
    pairs = [(path, _file(before, path), _file(after, path)) for path in sorted(paths)]
    for path, old, new in sorted(pairs, key=lambda pair: pair[2] is not None):
        if old and new and old.kind != new.kind:
            yield from (*_change(path, old, None), *_change(path, None, new))
        elif old != new:
            yield from _change(path, old, new)


def _file(tree: Tree, path: str) -> Entry | None:
    return None if (entry := tree.get(path, FOLDER)) == FOLDER else entry


def content_of(entry: Entry | None) -> bytes:
    return b"" if not entry else os.fsencode(entry.identity) if entry.kind == "link" else entry.read()


def _mode(entry: Entry) -> bytes:
    return b"120000" if entry.kind == "link" else b"100755" if entry.executable else b"100644"


def _name(side: str, path: str) -> bytes:
    name = f"{side}/{path}".encode(errors="surrogateescape")
    escaped = b"".join(b"\\%03o" % byte if byte in b'"\\' or not 32 <= byte < 127 else bytes([byte]) for byte in name)
    return name if escaped == name and b" " not in name else b'"%b"' % escaped


def _change(path: str, old: Entry | None, new: Entry | None) -> Iterator[bytes]:
    was, now = content_of(old), content_of(new)
    yield b"diff --git %b %b\n" % (_name("a", path), _name("b", path))
    if old and new and _mode(old) != _mode(new):
        yield b"old mode %b\nnew mode %b\n" % (_mode(old), _mode(new))
    elif only := (old or new) if not (old and new) else None:
        yield b"%b file mode %b\n" % (b"new" if new else b"deleted", _mode(only))
    if was == now:
        return
    if b"\0" in was + now:
        ids = (
            hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest() if entry else "0" * 40
            for data, entry in ((was, old), (now, new))
        )
        yield "index {}..{}\nGIT binary patch\n".format(*ids).encode()
        yield from _literal(now)
        return
    yield b"--- %b\n+++ %b\n" % (_name("a", path) if old else b"/dev/null", _name("b", path) if new else b"/dev/null")
    yield from hunks(was, now)


def hunks(was: bytes, now: bytes) -> Iterator[bytes]:
    """Latin-1 carries any bytes through."""
    old, new = ([line.decode("latin-1") for line in io.BytesIO(data)] for data in (was, now))
    leading = _alike(old, new)
    trailing = _alike(old[leading:][::-1], new[leading:][::-1])
    start, end = max(0, leading - 3), max(0, trailing - 3)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) * len(new) <= MAX_MATCHED:
        lines = list(unified_diff(old, new))[2:]
    else:
        lines = _whole(old, new, leading - start, trailing - end)
    for line in lines:
        yield (
            _shifted(line, start)
            if line.startswith("@@")
            else line.encode("latin-1") + _NO_NEWLINE * (line[-1] != "\n")
        )


def _alike(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


def _whole(old: list[str], new: list[str], before: int, after: int) -> list[str]:
    """One hunk, with so many unchanged lines around it."""
    changed = (
        *(f"-{line}" for line in old[before : len(old) - after]),
        *(f"+{line}" for line in new[before : len(new) - after]),
    )
    context = ([f" {line}" for line in part] for part in (old[:before], old[len(old) - after :]))
    return [f"@@ -1,{len(old)} +1,{len(new)} @@\n", *next(context), *changed, *next(context)]


def _shifted(header: str, lines: int) -> bytes:
    ranges = ((side[0], *side[1:].partition(",")) for side in header.split()[1:3])
    return "@@ {} {} @@\n".format(
        *(f"{sign}{int(first) + lines}{comma}{size}" for sign, first, comma, size in ranges)
    ).encode()


def _literal(data: bytes) -> Iterator[bytes]:
    packed = zlib.compress(data)
    yield b"literal %d\n" % len(data)
    for start in range(0, len(packed), 52):
        size = len(piece := packed[start : start + 52])
        yield bytes([size + 64 if size <= 26 else size + 70]) + base64.b85encode(piece, pad=True) + b"\n"
    yield b"\n"
