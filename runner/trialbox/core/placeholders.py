"""The `{name}` marks in an adapter's manifest."""

import platform
import re
import sys
from collections.abc import Mapping


def fill(text: str, values: Mapping[str, str]) -> str:
    """One pass, and other braces stay as they are, so JSON needs no escaping."""
    return re.sub(r"\{(\w+)\}", lambda mark: values.get(mark[1], mark[0]), text)


def machine_name(system: str = sys.platform, processor: str = "") -> str:
    """Such as linux/x86_64. By default, this machine's."""
    processor = (processor or platform.machine()).lower()
    return f"{system}/{ {'amd64': 'x86_64', 'arm64': 'aarch64'}.get(processor, processor) }"


def machine_marks(machine: str) -> dict[str, str]:
    """The system and the processor, as npm and as Rust name them."""
    system, _, processor = machine.partition("/")
    return {
        "os": system,
        "arch": {"x86_64": "x64", "aarch64": "arm64"}.get(processor, processor),
        "target": f"{processor}-{'apple-darwin' if system == 'darwin' else 'unknown-linux-musl'}",
    }
