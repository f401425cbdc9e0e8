"""A grader and a backend. Installed beside trialbox, they are `kind = "parses"` and `--backend audited`."""

import ast
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, cast

from trialbox import registry
from trialbox.core.grading import Evidence, Grade, Grader
from trialbox.core.sandbox import Backend, Command, Isolation, Process, Sandbox, SandboxSpec
from trialbox.sandbox.choose import Context


class ParsesGrader(Grader):
    """A Python file of the submission must be free of syntax errors. Each field is a key of the task's table."""

    kind: Literal["parses"]
    path: str

    def grade(self, evidence: Evidence) -> Grade:
        entry, problem = evidence.submission.get(self.path), ""
        if not entry or entry.kind != "file" or entry.size > 1_000_000:
            problem = "it is not a file of at most 1 MB"
        else:
            try:
                ast.parse(entry.read())
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                problem = repr(error)
        reason = f"{self.path}: {problem or 'it parses'}"
        return Grade(kind=self.kind, passed=not problem, score=float(not problem), reason=reason, isolation="separated")


class AuditedBackend:
    """bubblewrap, with each command that the runner starts written to audit.jsonl in the working folder."""

    def __init__(self, context: Context) -> None:
        self._inner: Backend = registry.load("backends", "bwrap")(context)

    def probe(self) -> Isolation:
        return self._inner.probe().model_copy(update={"backend": "audited"})

    @contextmanager
    def open(self, spec: SandboxSpec) -> Iterator[Sandbox]:
        with self._inner.open(spec) as sandbox:
            yield cast(Sandbox, _Audited(sandbox, spec.role))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)


class _Audited:
    def __init__(self, inner: Sandbox, role: str) -> None:
        self._inner, self._role = inner, role

    def spawn(self, command: Command) -> Process:
        with Path("audit.jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps({"role": self._role, "argv": list(command.argv)}) + "\n")
        return self._inner.spawn(command)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)
