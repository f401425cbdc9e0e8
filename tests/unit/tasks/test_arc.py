import re
from pathlib import Path

import pytest

from support import files
from trialbox.core.errors import InputError
from trialbox.core.requirements import parse_tree
from trialbox.tasks.discover import find_tasks, select_tasks

TREE = "id: ROOT\nname: Café {menu}\nchildren:\n  - id: REQ-1\n"
TASK = {"requirements.yaml": TREE, "tests/REQ-1.spec.ts": "hidden", "solution/deploy.sh": "hidden"}


def load(changes=(), folder="task"):
    (task,) = select_tasks(find_tasks([files.write(folder, TASK | dict(changes))]), ())
    return task


def test_a_task():
    task = load({"reference/a.png": "", "template/backend/a.js": "", "tests/node_modules/b/index.js": ""})
    shown = ["", "/assets", "/prerequisites.md", "/reference", "/reference/a.png", "/requirements.yaml"]
    assert sorted(task.workspace) == ["backend", "backend/a.js", *(f"requirements{path}" for path in shown)]
    assert (sorted(task.hidden), list(task.solution)) == (["tests", "tests/REQ-1.spec.ts"], ["deploy.sh"])
    assert ([table["kind"] for table in task.graders], task.environment.web, task.ref.format) == (["web"], True, "arc")
    assert task.prompt.startswith("# Café {menu}\n") and "an earlier version" in task.prompt


@pytest.mark.parametrize(
    "changes",
    [
        {"requirements.yaml": None, "requirements/requirements.yaml": TREE, "notes.md": "beside, not in"},
        {"requirements/requirements.yaml": TREE},
        {"requirements.yaml": "\ufeff" + TREE.replace("\n", "\r\n")},
        {"task.toml": "\ufeff[limits]\r\n"},
        {".env": "KEY=1", "test-results/a/trace.zip": "", "old/run_meta.json": "", "results/a": "", "a.spec.ts": ""},
    ],
)
def test_the_same_task_however_it_was_saved_and_whatever_private_lies_about(changes):
    assert load(changes, "größe 2").ref.digest == load().ref.digest


@pytest.mark.parametrize("name", ["tests/helpers.ts", "template/a", "solution/a", "prerequisites.md"])
def test_any_change_gives_another_digest(name):
    assert load({name: "changed"}, "other").ref.digest != load().ref.digest


def test_a_task_file():
    task = load({"task.toml": "[environment]\nweb_packages = ['zod@4']\n[limits]\nseconds = 60"})
    assert (task.environment.web, task.environment.web_packages, task.limits.seconds) == (True, ("zod@4",), 60)
    assert "and also zod@4" in task.prompt and "an earlier version" not in task.prompt


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"requirements.yaml": TREE + "  - id: REQ-1"}, r"requirements\.yaml:5: the id 'REQ-1' is already used"),
        ({"requirements.yaml": "[", "task.toml": ""}, r"requirements\.yaml:1: bad YAML"),
        ({"requirements.yaml": TREE.encode("utf-16")}, "Save it as UTF-8"),
        ({"requirements/requirements.yaml": "id: OTHER"}, "differ"),
        ({"tests/REQ-1.spec.ts": None}, "no Playwright spec"),
        ({"tests/REQ-1.spec.ts": None, "test/REQ-1.spec.ts": ""}, "Did you mean 'tests'"),
        ({"solution/deploy.sh": None, "solutions/deploy.sh": ""}, "Did you mean 'solution'"),
        ({"task.toml": "[limit]"}, "Did you mean 'limits'"),
        ({"task.toml": "environment = 3"}, "environment: "),
        ({"task.toml": "", "task.json": "{}"}, "Keep one"),
    ],
)
def test_a_broken_task(changes, message):
    with pytest.raises(InputError, match=message):
        load(changes)


def test_another_tool_s_file_makes_no_task():
    files.write("set", {"requirements.yaml": "dependencies:\n  - name: redis\n"})
    files.task("set/calc", {"requirements.yaml": TREE})
    assert [(task.id, task.format) for task in find_tasks(["set"])] == [("calc", "native")]


def test_the_shipped_specs_are_the_scenarios_of_their_trees():
    tasks = select_tasks(find_tasks(["web"]), ())
    assert [task.ref.id for task in tasks] == ["booking", "counter", "todo"]
    for task in tasks:
        root = parse_tree(task.workspace["requirements/requirements.yaml"].read().decode(), "")
        titles = {
            path.name: [title.lower() for _, title in re.findall(r"""^test\((['"])(.*?)\1,""", path.read_text(), re.M)]
            for path in Path(task.ref.folder, "tests").glob("*.spec.ts")
        }
        assert titles == {
            f"{node.id}.spec.ts": [f"{node.id}: {scenario.name}".lower() for scenario in node.scenarios]
            for node in root.leaves()
        }
