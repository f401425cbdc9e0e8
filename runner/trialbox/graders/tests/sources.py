"""Where a run's outcomes come from: our probes inside the runner, or a report that the command writes."""

import secrets
from collections.abc import Iterator
from typing import Literal

from trialbox.core.sandbox import Sandbox
from trialbox.core.tree import FOLDER, Tree, overlay
from trialbox.graders.protect import matcher
from trialbox.graders.running import Head
from trialbox.graders.tests import cargo, go, junit, probes, tap
from trialbox.graders.tests.report import Record, from_lines

MAX_REPORT = 1 << 26


class Source:
    """Python's probes go in whatever the source is, for their control tests and the import path."""

    reads_stdout = False

    def __init__(self) -> None:
        self._out = secrets.token_hex(8)

    def prepare(self, tree: Tree) -> Tree:
        """The workspace to run in."""
        return tree

    def install(self, sandbox: Sandbox, tree: Tree) -> dict[str, str]:
        """The variables for the command."""
        files, env = probes.kit(sandbox, tree if isinstance(self, Probes) else {})
        sandbox.put(probes.folder(sandbox), overlay(files, {self._out: FOLDER}))
        return env | {"TRIALBOX_REPORT": f"{probes.folder(sandbox)}/{self._out}/report"}

    def collect(self, sandbox: Sandbox, tree: Tree, stdout: Head) -> Iterator[Record]:
        return (record for record in self._probed(sandbox) if record[0] in ("control", "begun", "ended"))

    def _probed(self, sandbox: Sandbox) -> Iterator[Record]:
        files = _contents(sandbox.get(f"{probes.folder(sandbox)}/{self._out}", {}).tree)
        yield from from_lines(files.get("report", b""))
        for name in (name for name in files if name.endswith(".list")):
            yield from cargo.read(files[name], files.get(name.removesuffix("list") + "log", b""))


class Probes(Source):
    def prepare(self, tree: Tree) -> Tree:
        return {**tree, **go.watched(tree), **cargo.with_controls(tree)}

    def collect(self, sandbox: Sandbox, tree: Tree, stdout: Head) -> Iterator[Record]:
        return self._probed(sandbox)


class Files(Source):
    def __init__(self, pattern: str, form: Literal["junit", "tap"]) -> None:
        super().__init__()
        self._matches = matcher(["/" + pattern.removeprefix("./")])
        self._read, self._suffix = (junit.read, ".xml") if form == "junit" else (tap.read, ".tap")

    def _is_report(self, path: str) -> bool:
        """A folder of reports often holds other files too."""
        folder = path.rpartition("/")[0]
        return self._matches(path) and (path.endswith(self._suffix) or not (folder and self._matches(f"{folder}/")))

    def prepare(self, tree: Tree) -> Tree:
        """A report that is already there says nothing about this run."""
        return {path: entry for path, entry in tree.items() if entry.kind == "dir" or not self._is_report(path)}

    def collect(self, sandbox: Sandbox, tree: Tree, stdout: Head) -> Iterator[Record]:
        yield from super().collect(sandbox, tree, stdout)
        after = sandbox.get(sandbox.places.workspace, tree).tree
        reports = {path: entry for path, entry in after.items() if entry.kind == "file" and self._is_report(path)}
        contents = _contents(reports)
        if len(contents) < len(reports):
            yield "error", "the reports are too large"
        for data in contents.values():
            yield from self._read(data)


class Stdout(Source):
    reads_stdout = True

    def collect(self, sandbox: Sandbox, tree: Tree, stdout: Head) -> Iterator[Record]:
        yield from super().collect(sandbox, tree, stdout)
        yield from [("error", "the TAP output is too large")] if stdout.dropped else tap.read(bytes(stdout.head))


def _contents(tree: Tree) -> dict[str, bytes]:
    fits = sum(entry.size for entry in tree.values()) <= MAX_REPORT
    return {path: tree[path].read() for path in sorted(tree)} if fits else {}
