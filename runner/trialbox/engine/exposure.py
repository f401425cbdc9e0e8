"""Looks for a task's hidden files and solution in all that its agents can see."""

import hashlib
import re
from collections.abc import Iterator

from trialbox.agents.jobs import Job
from trialbox.core.errors import FaultError
from trialbox.core.sandbox import Backend, SandboxSpec
from trialbox.core.task import Task
from trialbox.core.tree import Entry, under
from trialbox.graders.protect import matcher

SHORTEST = 24
"""Bytes. Shorter files are alike by chance."""
_TEST = re.compile(r"(?<![a-z])(tests?|spec|cases)(?![a-z])", re.IGNORECASE)
_ANSWER = re.compile(r"(?<![a-z])(expected|answers?|solutions?|reference|golden)(?![a-z])", re.IGNORECASE)
_EXPECTED = ("equals_file", "json_file", "file")
_SEARCH = """find / '(' -path /proc -o -path /sys -o -path /dev -o -path /opt/keeper ')' -prune -o -type f '(' {} ')' \\
    -exec sha256sum {{}} + 2>/dev/null; command -v find sha256sum >/dev/null"""


def _secrets(task: Task) -> Iterator[tuple[str, str, Entry]]:
    """A file that is the same at its own path in the workspace is meant to be seen."""
    for folder, tree in (("hidden", task.hidden), ("solution", task.solution or {})):
        for path, entry in tree.items():
            own = task.workspace.get(path)
            if entry.kind == "file" and entry.size >= SHORTEST and not (own and own.identity == entry.identity):
                yield folder, path, entry


def _in_files(task: Task) -> Iterator[str]:
    """Tests share sample data with the workspace, and a solution may move a file. So a copy counts only by its name, or
    if it is what an existing file must become.
    """
    shown = under("workspace", task.workspace)
    for name, server in task.servers.items():
        shown |= {f"{path} of the MCP server {name}": entry for path, entry in server.files.items()}
    is_meant = matcher(task.visible)
    shown = {place: entry for place, entry in shown.items() if not is_meant(place.removeprefix("workspace/"))}
    copies = {entry.identity: place for place, entry in shown.items()}
    expected = {
        str(value).removeprefix("hidden/") for table in task.graders for key, value in table.items() if key in _EXPECTED
    }
    for folder, path, entry in _secrets(task):
        if place := copies.get(entry.identity):
            is_answer = path in expected or _ANSWER.search(path) or _TEST.search(path.rpartition("/")[2])
            if is_answer if folder == "hidden" else path in task.workspace or _ANSWER.search(place):
                yield f"{place} is a copy of {folder}/{path}"
    patch, script = (task.reference.patch, task.reference.script) if task.reference else (None, None)
    for text in filter(None, (patch, script and script.encode())):
        alike = (
            place for place, entry in shown.items() if entry.size == len(text) >= SHORTEST and entry.read() == text
        )
        yield from (f"{place} is a copy of the reference" for place in alike)


def _in_image(task: Task, backend: Backend, spec: SandboxSpec) -> Iterator[str]:
    secrets = list(_secrets(task))
    if not secrets or not (task.environment.image or task.environment.dockerfile):
        return
    names = {hashlib.sha256(entry.read()).hexdigest(): f"{folder}/{path}" for folder, path, entry in secrets}
    sizes = " -o ".join(f"-size {size}c" for size in sorted({entry.size for _, _, entry in secrets}))
    with backend.open(spec) as sandbox:
        code, output = Job(sandbox, 'eval "$(cat)"', stdin=_SEARCH.format(sizes).encode(), limit=1 << 26).finish(600)
    if code != 0:
        raise FaultError("task", "its image cannot be searched for hidden files. It needs bash, find and sha256sum")
    for digest, _, place in (line.partition("  ") for line in str(output).splitlines()):
        if (
            digest in names
            and not matcher(task.visible)(place.lstrip("/"))
            and not re.search("licen[cs]e|copying", place, re.IGNORECASE)
        ):
            yield f"{place[:200]} in its image is a copy of {names[digest]}"


def require_unseen(task: Task, backend: Backend, spec: SandboxSpec) -> None:
    if task.system:  # Its tests lie outside its image's sources, and it has no key to say which copies are meant.
        return
    if found := next(_in_files(task), None) or next(_in_image(task, backend, spec), None):
        raise FaultError("task", f"agents can see what they must not: {found}. Remove it, or list it under `visible`")
