"""The `diff` grader: where the agent made changes, and how many."""

from collections.abc import Sequence
from typing import Literal

from pydantic import StrictBool, model_validator

from trialbox.core.grading import Evidence
from trialbox.core.task import Task
from trialbox.core.tree import FOLDER, Tree
from trialbox.graders.byproducts import ByProducts, changed_files, gitignored
from trialbox.graders.dependencies import dependencies
from trialbox.graders.keys import Patterns, Texts, Whole, require_any
from trialbox.graders.line_count import lines_changed
from trialbox.graders.manifests import canonical
from trialbox.graders.protect import matcher
from trialbox.graders.reading import text_at
from trialbox.graders.verdict import HostGrader, UnmetError, listed, quoted


class DiffGrader(HostGrader):
    kind: Literal["diff"]
    allowed: Patterns | None = None
    forbidden: Patterns = ()
    ignore: Patterns = ()
    max_files: Whole | None = None
    max_lines: Whole | None = None
    no_new_dependencies: StrictBool = False
    allowed_dependencies: Texts = ()

    @model_validator(mode="after")
    def _checks_something(self) -> "DiffGrader":
        require_any(self, "allowed", "forbidden", "max_files", "max_lines", "no_new_dependencies")
        if self.allowed_dependencies and not self.no_new_dependencies:
            raise ValueError("allowed_dependencies needs no_new_dependencies = true")
        return self

    def verify(self, evidence: Evidence) -> str:
        task, submission = evidence.task, evidence.submission
        is_ignored, is_forbidden = matcher(self.ignore), matcher(self.forbidden)
        by_products = ByProducts(task, gitignored(task))
        roots = {path: by_products.root(path) for path in changed_files(task, submission) if not is_ignored(path)}
        # `.env` forbids that file although git ignores it. `tests/` does not forbid tests/__pycache__.
        if paths := [
            path
            for path, root in roots.items()
            if is_forbidden(path) and not (root and is_forbidden(_renamed(path, root)))
        ]:
            raise UnmetError(f"it changed what is forbidden: {listed(paths)}")
        work = [path for path, root in roots.items() if not root]
        is_allowed = matcher(self.allowed or ())
        if self.allowed is not None and (paths := [path for path in work if not is_allowed(path)]):
            raise UnmetError(f"it changed what is not allowed: {listed(paths)}")
        if self.max_files is not None and len(work) > self.max_files:
            raise UnmetError(f"it changed {len(work)} files, and may change {self.max_files}: {listed(work)}")
        size = f"files changed: {len(work)}"
        if self.max_lines is not None:
            size += f", lines: {_count_lines(task.workspace, submission, work, self.max_lines)}"
        if self.no_new_dependencies:
            self._verify_dependencies(task, submission, work)
        return f"the change keeps to the rules ({size})"

    def _verify_dependencies(self, task: Task, submission: Tree, work: Sequence[str]) -> None:
        pristine, is_ignored = task.workspace, matcher(self.ignore)
        # What is installed has manifests too, and its dependencies are not the project's.
        own = [path for path in pristine if "node_modules/" not in path]
        before = dependencies(pristine, own, pristine)
        paths = [
            path for path in sorted({*own, *work}) if submission.get(path, FOLDER) != FOLDER and not is_ignored(path)
        ]
        after, excused = dependencies(submission, paths, pristine), set(map(canonical, self.allowed_dependencies))
        if new := [key for key in after if key not in before and canonical(key[1]) not in excused]:
            names = listed([name for _, name in new])
            raise UnmetError(f"it adds dependencies, the first in {quoted(after[new[0]])}: {names}")


def _renamed(path: str, root: str) -> str:
    """The path as it would be if the by-product had a name that no pattern spells out."""
    return f"{root[: root.rfind('/') + 2]}\0{path[len(root) :]}"


def _count_lines(before: Tree, after: Tree, paths: Sequence[str], limit: int) -> int:
    total = 0
    for path in paths:
        if before.get(path, FOLDER).identity != after.get(path, FOLDER).identity:
            total += lines_changed(_lines(before, path), _lines(after, path), limit - total)
        if total > limit:
            raise UnmetError(f"it adds and removes more than {limit} lines, counting as far as {quoted(path)}")
    return total


def _lines(tree: Tree, path: str) -> list[str]:
    entry = tree.get(path, FOLDER)
    text = text_at(tree, path) if entry.kind == "file" else entry.identity
    return text.replace("\r", "\n").split("\n") if text else []
