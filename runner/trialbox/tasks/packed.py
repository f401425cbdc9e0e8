"""Tasks as they were loaded, whatever their format was. They keep their digests, and need none of their sources."""

import base64
import json
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from pydantic import Base64Bytes, StringConstraints

from trialbox.core.documents import read_stored, validate
from trialbox.core.environment import Environment
from trialbox.core.frozen import Frozen, digest_of
from trialbox.core.limits import Limits
from trialbox.core.mcp import Server, ServerEntry, ServerName
from trialbox.core.reference import Reference, ReferenceCall
from trialbox.core.task import System, Task, TaskRef
from trialbox.tasks.shared import Store, base_tree

_INDEX = "index.json"
_TREES = ("workspace", "hidden", "solution", "build_context")


class _Reference(Frozen):
    patch: Base64Bytes | None
    script: str | None
    files: str
    env: dict[str, str]
    calls: tuple[ReferenceCall, ...]
    answer: str | None


class _Server(Frozen):
    entry: ServerEntry
    files: str


class _Task(Frozen):
    """Each tree is the name of one in _shared/."""

    id: str
    format: str
    digest: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{20}$")]
    prompt: str
    workspace: str
    hidden: str
    solution: str | None
    build_context: str
    graders: tuple[dict[str, Any], ...]
    environment: Environment
    limits: Limits
    follow_ups: tuple[str, ...]
    servers: dict[ServerName, _Server]
    reference: _Reference | None
    visible: tuple[str, ...]
    removed: frozenset[str]
    difficulty: str | None
    system: System | None


class _Index(Frozen):
    tasks: tuple[str, ...]


def write_suites(suites: Mapping[str, Iterable[Task]], folder: Path) -> None:
    store = Store(folder)
    for name, tasks in suites.items():
        (folder / name).mkdir(parents=True)
        records = {task.ref.id: _record(task, store) for task in tasks}
        for task_id, record in records.items():
            file_of(folder / name, task_id).write_text(json.dumps(record, default=_plain))
        (folder / name / _INDEX).write_text(json.dumps({"tasks": sorted(records)}))


def _record(task: Task, store: Store) -> dict[str, Any]:
    record = {field.name: getattr(task, field.name) for field in fields(task) if field.name != "ref"}
    record |= {name: store.add(record[name]) for name in _TREES if record[name] is not None}
    record["servers"] = {
        name: {"entry": server.entry.model_copy(update={"folder": None}), "files": store.add(server.files)}
        for name, server in task.servers.items()
    }
    if task.reference:
        record["reference"] = dict(task.reference) | {"files": store.add(task.reference.files)}
    return record | task.ref.model_dump(exclude={"folder"})


def _plain(value: Frozen | bytes | frozenset[str]) -> object:
    if isinstance(value, Frozen):
        return value.model_dump(mode="json")
    return base64.b64encode(value).decode() if isinstance(value, bytes) else sorted(value)


def file_of(suite: Path, task_id: str) -> Path:
    return suite / f"{digest_of(task_id)}.json"


def ids_in(suite: Path) -> tuple[str, ...]:
    return validate(_Index, read_stored(suite / _INDEX), suite / _INDEX).tasks


def load(path: Path) -> Task:
    packed = validate(_Task, read_stored(path), path)
    values = {name: value for name, value in packed if name not in TaskRef.model_fields}
    values |= {name: base_tree(path, values[name]) for name in _TREES if values[name] is not None}
    values["servers"] = {name: Server(one.entry, base_tree(path, one.files)) for name, one in packed.servers.items()}
    if packed.reference:
        values["reference"] = Reference(**dict(packed.reference) | {"files": base_tree(path, packed.reference.files)})
    return Task(ref=TaskRef(id=packed.id, format=packed.format, folder=path, digest=packed.digest), **values)
