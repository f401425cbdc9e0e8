"""The `{name}` marks in an adapter's manifest."""

import re
from collections.abc import Mapping


def fill(text: str, values: Mapping[str, str]) -> str:
    """One pass, and other braces stay as they are, so JSON needs no escaping."""
    return re.sub(r"\{(\w+)\}", lambda mark: values.get(mark[1], mark[0]), text)


def machine_names(machine: str) -> dict[str, str]:
    """The processor, as the kernel and as npm name it."""
    return {"machine": machine, "arch": {"x86_64": "x64", "aarch64": "arm64"}.get(machine, machine)}
