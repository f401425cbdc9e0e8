"""How many lines a change adds and removes, in time that the limit bounds. difflib's has no such bound."""

from collections.abc import Sequence


def lines_changed(before: Sequence[str], after: Sequence[str], limit: int) -> int:
    """The fewest additions plus removals, or any number above the limit if it takes more."""
    shared = set(before) & set(after)
    old, new = ([line for line in lines if line in shared] for lines in (before, after))
    certain = len(before) - len(old) + len(after) - len(new)
    if certain + abs(len(old) - len(new)) > limit:
        return limit + 1
    # Myers's algorithm: how far into the old lines each diagonal gets with so many edits.
    reach = {1: 0}
    for edits in range(limit - certain + 1):
        for diagonal in range(-edits, edits + 1, 2):
            x = max(reach.get(diagonal + 1, -1), reach.get(diagonal - 1, -2) + 1)
            while x < len(old) and x - diagonal < len(new) and old[x] == new[x - diagonal]:
                x += 1
            if x >= len(old) and x - diagonal >= len(new):
                return certain + edits
            reach[diagonal] = x
    return limit + 1
