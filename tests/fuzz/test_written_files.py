"""Whatever is in a file that people write, it loads or gets a message that names it."""

import json
from pathlib import Path

import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from support import files
from support.fuzzing import damaged, mutated, seeded
from trialbox import assets
from trialbox.agents.catalog import load_agent
from trialbox.core.documents import read_document
from trialbox.core.errors import InputError
from trialbox.core.requirements import parse_tree
from trialbox.core.text_files import decode
from trialbox.core.tree import file_of
from trialbox.core.zips import read_zip, write_zip
from trialbox.engine.selection import select
from trialbox.settings import load_settings
from trialbox.tasks.native import NativeFormat

TASKS = [read_document(path.with_name("task.toml")) for path in sorted(assets.DATASETS.glob("*/*/prompt.md"))]
TASK = {
    "graders": [{"kind": "tests", "command": "pytest", "ids": ["a"]}, {"kind": "file", "path": "a", "regex": "b"}],
    "environment": {"dockerfile": "image/Dockerfile", "workdir": "/a"},
    "limits": {"seconds": 1, "workspace_mb": 1},
    "visible": ["a"],
    "reference": {"script": "a.sh", "patch": "a.sh", "calls": [{"tool": "read", "arguments": {"path": "a"}}]},
    "mcp_servers": {"a": {"command": ["a"], "folder": "image", "env": {"A": "b"}, "pip": ["a"]}},
}
CONFIG = {
    "agent": ["a", "b=m", "nop"],
    "agents": {"a": {"command": "x y", "env": {"A": "b"}}, "b": {"adapter": "codex", "version": "1", "args": ["c"]}},
    "models": {"m": {"model": "openai/x", "base_url": "http://127.0.0.1:1/v1", "price": [1, 0, 2], "speaks": ["chat"]}},
    "mcp_servers": {},
    "judge": {"model": "m"},
    "task": "*",
    "allow_host": ["a.example"],
    "repeats": 2,
    "seed": 1,
    "time_limit": 5,
    "out": "o",
    "repo": "r",
}
YAML = b"id: &a A\nx: &b {c: [1, 0x1f, 2024-01-02, !!set {d}]}\nchildren:\n- {<<: *b, id: B, dependencies: [*a]}\n"
YAML += b'- id: C\n  description: |\n    text\n  name: "\\u00e9\\U0001F600"\n'


def require_named(load, name):
    try:
        load()
    except (InputError, OSError) as error:  # The command prints both.
        assert name in str(error)


@seeded(50)
@given(mutated(TASKS) | mutated([TASK]))
def test_a_task(table):
    more = {"task.toml": None, "task.json": json.dumps(table), "a.sh": "true", "image/Dockerfile": "FROM a"}
    require_named(lambda: NativeFormat().load(Path(files.task("calc", more)), "calc"), "calc")


@seeded(60)
@given(mutated([read_document(path) for path in sorted(assets.ADAPTERS.glob("*/adapter.toml"))]))
def test_an_adapter(table):
    try:
        files.write("mine", {"adapter.toml": tomli_w.dumps(table)})
    except (TypeError, UnicodeError):  # TOML has no null, and no half character.
        return
    require_named(lambda: load_agent("mine"), "mine")


@seeded(60)
@given(mutated([CONFIG]))
def test_a_configuration(table):
    files.write(".", {"c.json": json.dumps(table)})
    try:
        settings = load_settings({}, Path("c.json"))
    except InputError as error:
        assert "c.json" in str(error)
    else:
        require_named(lambda: select([files.task()], settings), "")


@seeded(50)
@given(
    damaged(YAML)
    | st.builds(
        lambda at, mark: YAML[:at] + mark.encode() + YAML[at:],
        st.integers(0, len(YAML)),
        st.text("&*!<[]{}:,-?|>\"'\\%@ \t\nab0", max_size=3),
    )
)
def test_yaml(content):
    files.write(".", {"a.yaml": content})
    require_named(lambda: read_document(Path("a.yaml")), "a.yaml")
    require_named(lambda: parse_tree(decode(content, "a.yaml"), "a.yaml"), "a.yaml")


@seeded(50)
@given(st.data())
def test_a_zip(data):
    write_zip({"main.py": file_of(b"print(1)\n" * 9), "é/b": file_of(b"")}, path := Path("a.zip"))
    path.write_bytes(data.draw(damaged(path.read_bytes())))
    require_named(lambda: read_zip(path), "a.zip")
