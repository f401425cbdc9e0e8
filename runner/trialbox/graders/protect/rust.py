"""Rust keeps unit tests in the file that they test."""

import re
from collections.abc import Iterator

from trialbox.core.tree import Entry, file_of
from trialbox.graders.protect.text import text_of

_TEXT = r"""\b[bc]?r(?P<hashes>\#*)".*?(?:"(?P=hashes)|\Z)|"(?:\\.|[^"\\])*+"?|'(?:\\.[^'\n]{0,8}|[^'\\])'"""
_REST = r"[^\]\n]{0,200}\]"
_MODULE = rf"cfg\(test\)\](?=\s*+(?:\#\[{_REST}\s*+){{0,9}}(?:pub(?:\(\w+\))?\s+)?mod\b)"
_TOKEN = re.compile(
    rf"//[^\n]*|(?P<comment>/\*)|{_TEXT}|(?P<test>\#\[(?:{_MODULE}|(?:\w+::)?test\b{_REST}))|(?P<attribute>\#\[)|[{{}};]",
    re.DOTALL,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")


def inline_tests(entry: Entry | None) -> list[str]:
    text = text_of(entry) or ""
    return [text[start:end] for start, end in _spans(text)]


def with_original_tests(original: Entry | None, edited: Entry | None) -> Entry | None:
    """The edited code, with the test modules and test functions that the file had at its top level, and no others."""
    tests, text = inline_tests(original), text_of(edited)
    if text is None:  # A link, or a file too large to read, could hold other tests.
        return original if tests and edited else edited
    if inline_tests(edited) == tests:
        return edited
    edges = [0, *(edge for span in _spans(text) for edge in span), len(text)]
    code = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return file_of("\n".join([code, *tests]).encode())


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Each from the first attribute or comment of its item."""
    depth = position = 0
    start, is_test = None, False
    while token := _TOKEN.search(text, position):
        position = _end_of_comment(text, token.start()) if token["comment"] else token.end()
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth:
            continue
        if start is None and (token["test"] or token["attribute"] or token[0].startswith("///")):
            start = token.start()
        is_test |= bool(token["test"])
        if token[0] in ("}", ";"):
            if is_test and start is not None:
                yield start, position
            start, is_test = None, False


def _end_of_comment(text: str, start: int) -> int:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(text, start):
        depth += 1 if edge[0] == "/*" else -1
        if not depth:
            return edge.end()
    return len(text)
