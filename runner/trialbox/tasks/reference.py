"""A task file's `[reference]`."""

from collections.abc import Container
from pathlib import Path

from trialbox.core.errors import InputError, suggest
from trialbox.core.frozen import Frozen
from trialbox.core.reference import OWN_TOOLS, Reference, ReferenceCall
from trialbox.core.text_files import read_bytes, read_text


class ReferenceTable(Frozen):
    patch: str | None = None
    script: str | None = None
    calls: tuple[ReferenceCall, ...] = ()
    answer: str | None = None

    def files(self, folder: Path) -> list[Path]:
        return [folder / name for name in (self.patch, self.script) if name]

    def load(self, source: Path, servers: Container[str]) -> Reference | None:
        folder = source.parent.resolve()
        for path in self.files(folder):
            if not path.is_file() or not path.resolve().is_relative_to(folder):
                raise InputError(f"{source}: reference: {path.name} is not a file in the task's folder.")
            if any(path.resolve().is_relative_to(folder / name) for name in ("workspace", "hidden", "solution")):
                raise InputError(
                    f"{source}: reference: {path.name} would enter a sandbox. Put it beside {source.name}."
                )
        for call in self.calls:
            if call.server and call.server not in servers:
                raise InputError(f"{source}: reference.calls: the task has no MCP server {call.server!r}.")
            if not call.server and call.tool not in OWN_TOOLS:
                raise InputError(
                    f"{source}: reference.calls: unknown tool {call.tool!r}. {suggest(call.tool, OWN_TOOLS)}"
                )
        patch = _as_written(read_bytes(folder / self.patch)) if self.patch else None
        script = read_text(folder / self.script) if self.script else None
        reference = Reference(patch=patch, script=script, calls=self.calls, answer=self.answer)
        return reference if reference != Reference() else None


def _as_written(patch: bytes) -> bytes:
    """If even its headers end in CRLF, an editor has converted it. Otherwise any CRLF belongs to the patched file."""
    patch = patch.removeprefix(b"\xef\xbb\xbf")
    patch = patch.replace(b"\r\n", b"\n") if patch.count(b"\r\n") == patch.count(b"\n") else patch
    return patch.removesuffix(b"\n") + b"\n"
