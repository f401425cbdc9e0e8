import json
import zipfile

import pytest

from support import files
from trialbox.agents.arc.following import Follower
from trialbox.agents.catalog import load_agent
from trialbox.core.agent import AgentEntry, Launch
from trialbox.core.errors import InputError
from trialbox.core.requirements import Node

PYTHON = {"main.py": "", "requirements.txt": ""}


def zipped(members, name="entry.zip"):
    with zipfile.ZipFile(name, "w") as archive:
        for path, content in members.items():
            archive.writestr(path, content)
    return name


def test_one_folder_of_a_zip_becomes_its_root_and_no_secret_is_seen():
    members = {f"mine/{name}": "" for name in (*PYTHON, ".env", ".env.example", ".git/config", "account.txt")}
    agent = load_agent(zipped(members | {"__MACOSX/mine/._main.py": "", "docs/main.py": ""}))
    assert (agent.name, agent.root, agent.files) == ("entry", "mine/", (".env.example", "main.py", "requirements.txt"))


@pytest.mark.parametrize(
    "members, message",
    [
        ({}, "Uploaded zip archive is empty"),
        ({"a/b/main.py": ""}, "must include main.py, requirements.txt at the archive root"),
        ({"a/main.py": "", "b/index.js": ""}, "multiple agent directories: a/, b/"),
        ({"../main.py": ""}, "invalid agent path"),
        ({"main.py": "", "main.py/x": ""}, "both a file and a folder"),
        ({"index.ts": "", "package.json": "{}"}, "Add tsx to package.json"),
        ({"index.js": "", "package.json": "{,}"}, "package.json: Expecting"),
    ],
)
def test_a_bad_zip(members, message):
    with pytest.raises(InputError, match=message):
        load_agent(zipped(members))


def test_a_file_that_is_no_zip():
    files.write(".", {"entry.zip": "text"})
    with pytest.raises(InputError, match="not a valid zip archive"):
        load_agent("entry.zip")


@pytest.mark.parametrize(
    "lists, needs_the_rest",
    [
        ({"requirements.txt": "\ufeffrich[jupyter]>=13 ; python_version > '3'  # why\r\nsix\r\n"}, False),
        ({"package.json": '{"dependencies": {"a": "^1"}, "scripts": {"test": "x"}}'}, False),
        ({"requirements.txt": "./sdk"}, True),
        ({"requirements.txt": "sdk/"}, True),
        ({"requirements.txt": "-e sdk"}, True),
        ({"requirements.txt": "-r more.txt"}, True),
        ({"requirements.txt": "sdk-1-py3-none-any.whl"}, True),
        ({"package.json": '{"dependencies": {"a": "file:sdk"}}'}, True),
        ({"package.json": '{"scripts": {"postinstall": "tsc"}}'}, True),
    ],
)
def test_the_code_goes_into_the_install_only_if_that_may_need_it(lists, needs_the_rest):
    assert ("main.py" in load_agent(files.write("mine", PYTHON | lists)).project.files) == needs_the_rest


def test_what_the_platform_has_already_is_installed_if_it_is_imported():
    source = (
        "\ufeffimport yaml\r\nimport os, httpx as h\r\ndef f():\r\n    from dotenv.main import x\r\n# import rich\r\n"
    )
    project = load_agent(files.write("mine", PYTHON | {"main.py": source})).project
    assert project.borrowed == {"dotenv": "python-dotenv", "httpx": "httpx", "yaml": "PyYAML"}
    assert load_agent(files.write("bare", PYTHON)).project is None


def test_a_labels_call_wins_and_is_for_arc_adapters_only():
    entries = {"old": AgentEntry(adapter="arc", call="older"), "odd": AgentEntry(adapter="basic", call="older")}
    assert [load_agent(name, (), entries, "newest").manifest.call for name in ("old", "arc", "basic")] == [
        "older",
        "newest",
        None,
    ]
    with pytest.raises(InputError, match="no ARC adapter"):
        load_agent("odd", (), entries)


def test_a_manifest_cannot_start_an_arc_adapter_otherwise_than_the_platform():
    with pytest.raises(InputError, match="command: an ARC adapter's own files"):
        load_agent(files.write("mine", PYTHON | {"adapter.toml": 'protocol = "arc"\ncommand = ["x"]'}))


def test_progress_counts_known_leaves_and_survives_nonsense():
    lines, root = [], Node("ROOT", "", children=(Node("A", ""), Node("B", "")))
    follow = Follower(Launch((), {}, lambda: None, print, print, progress=lines.append), root, 0)
    records = [["step", "A", "implement completed", "a\nb"], ["state", "A", "IMPLEMENTED"], ["state", "Z", "PASSED"]]
    data = "\n".join([*map(json.dumps, records), "[" * 9000, "7", "{", '["state", "B", "PASSED"]\n']).encode()
    for start in range(0, len(data), 7):
        follow(data[start : start + 7])
    assert lines == ["1 of 2 done, A implement completed: a b", "2 of 2 done, B is passed"]
