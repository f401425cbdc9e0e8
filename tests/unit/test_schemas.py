import json
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from support import files
from trialbox import registry
from trialbox.core.documents import read_document, validate
from trialbox.settings import load_settings
from trialbox.tasks.one_file_keys import OneFile

ROOT = Path(__file__).parents[2]
SCHEMAS = {path.name: json.loads(path.read_bytes()) for path in (ROOT / "docs/schemas").iterdir()}
CONFIG = """
model = "a, b"
price = "3,0.30,15"
judge = "openai/judge"
agent = { command = "my-agent --yes", env_allow = "A B" }
models.local = { model = "openai/x", base_url = "http://127.0.0.1:1/v1", price = [1, 0, 2], speaks = ["chat"] }
"""
ONE_FILE = """
task_id: 7
requirements: [Return 404: it is gone, Keep the rest]
constraints:
context_paths: src
success_criteria: {test_cmd: [pytest, -q], must_pass: true}
"""


@cache
def validator(name):
    known = Registry().with_resources((file, Resource.from_contents(schema)) for file, schema in SCHEMAS.items())
    return Draft202012Validator(SCHEMAS[f"{name}.schema.json"], registry=known)


def test_they_are_current():
    subprocess.run([sys.executable, ROOT / "scripts/schemas.py", "made"], check=True)
    made = {path.name: json.loads(path.read_bytes()) for path in Path("made").iterdir()}
    assert made == SCHEMAS, "python scripts/schemas.py docs/schemas"
    for schema in made.values():
        Draft202012Validator.check_schema(schema)


def test_every_shipped_file_passes():
    kinds, seen = {"task.toml": "task", "adapter.toml": "adapter", "manifest.toml": "pack"}, set()
    for folder in ("datasets", "adapters", "examples", "runner/trialbox/cli/templates"):
        for path in (path for path in (ROOT / folder).rglob("*.toml") if path.name in kinds):
            seen.add(name := "arc-task" if any(path.parent.glob("**/requirements.yaml")) else kinds[path.name])
            assert not list(validator(name).iter_errors(read_document(path))), path
    assert seen == {*kinds.values(), "arc-task"}


def test_the_short_forms_that_trialbox_takes_pass():
    dotted = '{"$schema": "config.schema.json", "agent.command": "x", "judge.model": "y"}'
    for name, text in {"c.toml": CONFIG, "c.json": dotted}.items():
        files.write(".", {name: text})
        assert load_settings({}, Path(name)).judge.model
    validator("config").validate(tomllib.loads(CONFIG))
    validator("config").validate(json.loads(dotted))
    table = yaml.safe_load(ONE_FILE)
    assert validate(OneFile, table, "").task_id == "7"
    validator("one-file-task").validate(table)


@pytest.mark.parametrize("kind", registry.names("graders"))
def test_each_grader_has_its_own_keys(kind):
    keys = {key for name in registry.names("graders") for key in registry.load("graders", name).model_fields}
    errors = validator("task").iter_errors({"graders": [dict.fromkeys(keys) | {"kind": kind}]})
    [unknown] = [error.message for error in errors if error.validator == "additionalProperties"]
    assert {key for key in keys if repr(key) not in unknown} == set(registry.load("graders", kind).model_fields)


@pytest.mark.parametrize(
    "name, text, place",
    [
        ("task", "", "$"),
        ("task", files.TASK.replace('"tests"', '"test"'), "$.graders[0].kind"),
        ("task", files.TASK + "weight = -1", "$.graders[0].weight"),
        ("task", files.TASK + "[limits]\nsecnds = 5", "$.limits"),
        ("task", files.TASK + "[mcp_servers.a_b]\ncommand = ['x']", "$.mcp_servers"),
        ("arc-task", "dificulty = 'x'", "$"),
        ("one-file-task", "task_id = 'x'", "$"),
        ("pack", "blackbox = []", "$.blackbox"),
        ("adapter", "protocol = 'acp'", "$"),
        ("adapter", "command = 'x'", "$.command"),
        ("adapter", "command = ['x']\nprotocol = 'json'", "$.protocol"),
        ("config", "repeat = 2", "$"),
        ("config", "jobs = 0", "$.jobs"),
        ("config", "agent = { comand = 'x' }", "$.agent"),
    ],
)
def test_a_wrong_file_does_not_pass(name, text, place):
    assert [error.json_path for error in validator(name).iter_errors(tomllib.loads(text))] == [place]
