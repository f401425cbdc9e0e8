"""Imports Aider's polyglot benchmark: Exercism exercises in LANGUAGE/exercises/practice/NAME."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from trialbox.core.documents import read_document, read_text, validate
from trialbox.core.errors import InputError
from trialbox.core.runner_names import TEST_FILE
from trialbox.core.tree import Entry, file_of, read_tree, under
from trialbox.tasks.assembling import refuse_links
from trialbox.tasks.importing import Import, NewTask, task_file, text_file


@dataclass(frozen=True)
class Language:
    command: str
    environment: Mapping[str, Sequence[str]]


TEST_SECONDS = 180
_JEST = (
    "jest@29.7.0",
    "babel-jest@29.6.4",
    "@babel/core@7.25.2",
    "@exercism/babel-preset-javascript@0.2.1",
    "core-js@3.37.1",
)
LANGUAGES = {
    "go": Language("go test ./...", {"conda": ["go-nocgo=1.26"]}),
    # Jest's own limit of 5 s a test fails right answers on a busy machine.
    "javascript": Language(f"jest --testTimeout={TEST_SECONDS * 1000}", {"npm": _JEST}),
    "python": Language("pytest", {}),
}
_PRACTICE = "exercises/practice"
_DOCS = ("introduction.md", "instructions.md", "instructions.append.md")
_UNSEEN = (".meta", ".docs", ".approaches", ".articles", "node_modules")
_SWITCHED_OFF = re.compile(rb"\bx(?=(?:test|it|describe)(?:\(|\.each\b))")
_ASK = """---

Carry out the instructions above in {files}. The tests rely on the names that are already there, so keep them.
Use the standard library only. {tests}
"""


class Files(BaseModel):
    solution: tuple[str, ...] = Field(min_length=1)
    test: tuple[str, ...] = Field(min_length=1)
    example: tuple[str, ...] = Field(min_length=1)


class Config(BaseModel):
    files: Files
    blurb: str = ""


def convert(source: Path, job: Import, languages: Sequence[str] = (), show_tests: bool = False) -> Iterator[NewTask]:
    found = {
        track.parents[1].name: sorted(path for path in track.iterdir() if path.is_dir() and path.name[0] != ".")
        for track in sorted(source.glob(f"*/{_PRACTICE}/"))
    }
    if not found:
        raise InputError(f"{source}: it has no LANGUAGE/{_PRACTICE}. Name a clone of Aider-AI/polyglot-benchmark.")
    if absent := [name for name in languages if name not in found]:
        raise InputError(f"{source}: it has no {absent[0]}/{_PRACTICE}. Its languages are {', '.join(found)}.")
    chosen = [name for name in found if name in (languages or LANGUAGES)]
    for why, is_known in (("not supported", False), ("not asked for", True)):
        if left := [name for name in found if name not in chosen and (name in LANGUAGES) == is_known]:
            job.note(f"Left out, as {why}: {', '.join(f'{name} ({len(found[name])})' for name in left)}.")
    job.expect(sum(len(found[name]) for name in chosen))
    for name in chosen:
        for folder in found[name]:
            with job.checking(str(folder)):
                yield NewTask(f"{name}/{folder.name}", _files(folder, LANGUAGES[name], show_tests), str(folder))


def _files(folder: Path, language: Language, show_tests: bool) -> dict[str, Entry]:
    path = folder / ".meta/config.json"
    config, tree = validate(Config, read_document(path), path), read_tree(folder)
    named = config.files
    for name in (*named.solution, *named.test, *named.example):
        if name not in tree or tree[name].kind != "file":
            raise InputError(f"{path}: {name!r} is not a file of the exercise. Clone the set again.")
    if len(named.example) != len(named.solution):
        raise InputError(f"{path}: files.example must have one file for each of files.solution.")
    own = {
        name: entry for name, entry in tree.items() if name.split("/")[0] not in _UNSEEN and name not in named.example
    }
    # Go's cases_test.go holds the expected values, and is often not listed as a test.
    tests = {name: _switched_on(name, own[name]) for name in own if name in named.test or TEST_FILE.search(name)}
    workspace = {name: entry for name, entry in own.items() if name not in tests} | (tests if show_tests else {})
    solution = {stub: tree[example] for stub, example in zip(named.solution, named.example, strict=True)}
    table = {
        "description": config.blurb,
        "environment": language.environment,
        "graders": [{"kind": "tests", "command": language.command, "time_limit": TEST_SECONDS}],
    }
    ask = _ASK.format(
        files=", ".join(f"`{name}`" for name in named.solution),
        tests=f"`{language.command}` runs the tests." if show_tests else "The tests are not in the workspace.",
    )
    refuse_links(folder, (f".docs/{name}" for name in _DOCS))
    parts = {name: read_text(doc).strip() for name in _DOCS if (doc := folder / ".docs" / name).exists()}
    if not parts.get("instructions.md"):
        raise InputError(f"{folder}: .docs/instructions.md is missing or empty. Clone the set again.")
    return {
        "task.toml": task_file(table),
        "prompt.md": text_file("\n\n".join([*parts.values(), ask])),
        **under("workspace", workspace),
        **under("hidden", tests),
        **under("solution", solution),
    }


def _switched_on(name: str, entry: Entry) -> Entry:
    return file_of(_SWITCHED_OFF.sub(b"", entry.read())) if name.endswith(".js") else entry
