"""A file of a submission as text."""

from trialbox.core.tree import Entry

_MAX_SIZE = 1 << 22


def text_of(entry: Entry | None) -> str | None:
    """None for anything but a UTF-8 file of a size that people write."""
    if entry is None or entry.kind != "file" or entry.size > _MAX_SIZE:
        return None
    try:
        return entry.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
