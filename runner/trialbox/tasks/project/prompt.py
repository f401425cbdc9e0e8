"""What the agent is told: the requirements document, and the rules that the pack holds it to."""

from dataclasses import replace
from pathlib import Path

from trialbox.core.documents import parse_document, read_text
from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.pack import FORMAT, MANIFEST, Manifest
from trialbox.core.task import Task
from trialbox.core.text_files import decode
from trialbox.core.tree import file_of, overlay


def read_requirements(file: Path) -> str:
    if not (text := read_text(file).strip()):
        raise InputError(f"{file}: it is empty. Write what the agent is to build.")
    return f"{text}\n"


def prompt_of(manifest: Manifest, text: str) -> str:
    lines = [f"Make the project in your workspace meet all the requirements below, from {manifest.requirements}."]
    if manifest.protected:
        lines.append(f"Do not change or delete the existing files that match: {', '.join(manifest.protected)}")
    if any(check.kind == "disabled_tests" for check in manifest.anti_cheat):
        lines.append("Do not delete or disable the existing tests.")
    return "\n".join((*lines, "", text))


def with_requirements(task: Task, file: Path) -> Task:
    """The document takes the place of the project's own, in the prompt and in the workspace."""
    if task.ref.format != FORMAT:
        raise InputError(f"--requirements is for projects, and {task.ref.id} is none. Leave one of the two out.")
    table = parse_document(decode(task.hidden[MANIFEST].read(), MANIFEST), ".toml", MANIFEST)
    manifest = Manifest.model_validate(table)
    text, path = read_requirements(file), manifest.requirements
    return replace(
        task,
        ref=task.ref.model_copy(update={"digest": digest_of(task.ref.digest, text)}),
        prompt=prompt_of(manifest, text),
        workspace=overlay(task.workspace, {path: file_of(text.encode())}),
        solution={name: entry for name, entry in (task.solution or {}).items() if name != path} or None,
    )
