"""ARC-Bench's format: requirements.yaml and tests/, with template/, solution/ and task.toml if wanted."""

import os
import re
from pathlib import Path
from typing import Any

from trialbox.core.documents import MAX_MB, read_document
from trialbox.core.errors import InputError
from trialbox.core.requirements import parse_tree
from trialbox.core.runs import is_run
from trialbox.core.task import Task
from trialbox.core.text_files import read_head, read_text
from trialbox.core.tree import FOLDER, Tree, file_of, is_dotenv, overlay, read_tree, under
from trialbox.tasks.arc_prompt import prompt_for
from trialbox.tasks.assembling import TaskFile, assemble, checked, refuse_links
from trialbox.tasks.slips import TASK_FILES, refuse_misspelt

TREE = "requirements.yaml"
_PARTS = ("tests", "template", "solution")
_LEFTOVERS = ("node_modules", "test-results", "playwright-report")
_ROOT_KEY = re.compile(rb"^[^\w\n]*+(id|root|requirement)\W*:", re.MULTILINE)
_SPEC = re.compile(r"\.(spec|test)\.[cm]?[jt]sx?$")


class ArcFormat:
    def claims(self, folder: Path) -> bool:
        """Helm, Ansible and conda have a requirements.yaml too."""
        if (folder / "prompt.md").exists() and _existing(folder, *TASK_FILES):
            return False
        heads = (read_head(path).replace(b"\0", b"") for path in _trees(folder))
        return any((folder / "tests").exists() or _ROOT_KEY.search(head) for head in heads)

    def load(self, folder: Path, task_id: str) -> Task:
        source, *others = _trees(folder)
        refuse_links(folder, (source.relative_to(folder).as_posix(), *_PARTS))
        text = read_text(source, MAX_MB[".yaml"])
        if any(read_text(other) != text for other in others):
            raise InputError(f"{source} and {others[0]} differ. Keep one.")
        root = parse_tree(text, source)
        refuse_misspelt(folder, _PARTS)
        tests, template, solution = (read_tree(folder / name, _is_leftover) for name in _PARTS)
        if not any(map(_SPEC.search, tests)):
            raise InputError(
                f"{folder / 'tests'}: no Playwright spec here, so nothing can be graded. The tree is sound "
                f"(requirements: {len(list(root.leaves()))}). Add a file such as {next(root.leaves()).id}.spec.ts."
            )
        path, file = _task_file(folder)
        workspace = overlay(template, under("requirements", _requirements(source.parent, text)))
        prompt = prompt_for(root, file.environment.web_packages, has_baseline=bool(template))
        parts = [workspace, overlay(under("tests", tests)), solution]
        return assemble(path, file, prompt, parts, [folder / "tests", folder / "solution"], task_id, "arc")


def _existing(folder: Path, *names: str) -> list[Path]:
    return [folder / name for name in names if os.path.isfile(folder / name)]


def _trees(folder: Path) -> list[Path]:
    return _existing(folder, f"requirements/{TREE}", TREE)


def _is_leftover(item: os.DirEntry[str]) -> bool:
    return item.name in _LEFTOVERS


def _requirements(home: Path, text: str) -> Tree:
    """What lies beside the tree, less anything that would give away the tests, the reference or a key."""

    def is_private(item: os.DirEntry[str]) -> bool:
        is_part = Path(item).parent == home and item.name.lower() in (*_PARTS, *TASK_FILES, "hidden", "results")
        return is_part or is_run(item) or is_dotenv(item.name) or _is_leftover(item) or bool(_SPEC.search(item.name))

    always = {"prerequisites.md": file_of(b""), "assets": FOLDER, "reference": FOLDER}
    return overlay(always, read_tree(home, is_private), {TREE: file_of(text.encode())})


def _task_file(folder: Path) -> tuple[Path, TaskFile]:
    path, *others = _existing(folder, *TASK_FILES) or [folder / TASK_FILES[0]]
    if others:
        raise InputError(f"{folder}: it has both {path.name} and {others[0].name}. Keep one.")
    table: dict[str, Any] = {"graders": [{"kind": "web"}], "environment": {}}
    table |= read_document(path) if path.exists() else {}
    if isinstance(table["environment"], dict):
        table["environment"] = {"web": True} | table["environment"]
    return path, checked(table, path)
