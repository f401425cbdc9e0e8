"""The order in which names are listed."""

import re


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts task 2 before task 10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", name))], name
