import json
from pathlib import Path

import pytest

from support import files
from trialbox.core.errors import InputError
from trialbox.tasks.discover import find_tasks, select_tasks

GRADERS = {"graders": [{"kind": "tests", "command": "pytest -q tests"}]}


def load(*sources, globs=()):
    return select_tasks(find_tasks(sources), globs)


def test_ids_and_selection():
    for name in ("set/t10", "set/t2", "set/deep/größe [1]"):
        files.task(name, {"workspace/inner/task.toml": ""})
    Path("set/deep/loop").symlink_to("..")
    assert [task.ref.id for task in load("set", "set")] == ["deep/größe [1]", "t2", "t10"]
    assert [task.ref.id for task in load("set/t2/")] == ["t2"]
    assert [task.ref.id for task in load("set", globs=["*0", "deep/größe [1]"])] == ["deep/größe [1]", "t10"]


@pytest.mark.parametrize(
    "changes",
    [
        {"task.toml": "\ufeff\r\n" + files.TASK.replace("\n", "\r\n"), "prompt.md": "\ufeffFix add in calc.py.\r\n"},
        {"task.toml": None, "task.json": "\ufeff" + json.dumps(GRADERS)},
        {"task.toml": None, "task.yaml": "graders:\n  - kind: tests\n    command: pytest -q tests\n"},
        {"workspace/__pycache__/calc.pyc": "left by pip"},
    ],
)
def test_the_same_task_however_it_was_saved(changes):
    assert load(files.task("other", changes))[0].ref.digest == load(files.task())[0].ref.digest


@pytest.mark.parametrize("name", ["prompt.md", "workspace", "hidden", "solution"])
def test_no_link_brings_in_files_of_the_host(name):
    own = Path(files.task(), name)
    own.symlink_to(own.rename("private").resolve())
    with pytest.raises(InputError, match=f"{name} is a link that leads out"):
        load(str(own.parent))


@pytest.mark.parametrize("name", ["prompt.md", "workspace/calc.py", "hidden/data", "solution/calc.py"])
def test_any_change_gives_another_digest(name):
    assert load(files.task("other", {name: "changed"}))[0].ref.digest != load(files.task())[0].ref.digest


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"task.toml": None, "tasks.toml": files.TASK}, "Did you mean .task.toml."),
        ({"task.json": json.dumps(GRADERS)}, "this has 2"),
        ({"hidden/tests/test_hidden.py": None, "hiden/test_a.py": ""}, "Did you mean 'hidden'"),
        ({"task.toml": None, "task.yaml": "graders: []\ngraders: []"}, "'graders' is given twice"),
        ({"task.toml": None, "task.json": '{"graders": [], "graders": []}'}, "'graders' is given twice"),
        ({"task.toml": files.TASK.replace("[[graders]]", "[graders]")}, "must be a list"),
        ({"task.toml": files.TASK + "editable = ['!']"}, "editable: "),
        ({"task.toml": files.TASK + "[limits]\nseconds = true"}, "limits.seconds: "),
        ({"prompt.md": None}, "prompt.md: No such file"),
        ({"prompt.md": "\n"}, "it is empty"),
        ({"prompt.md": "größe".encode("utf-16")}, "Save it as UTF-8"),
        ({"task.toml": ""}, "the key 'graders' is missing"),
        ({"task.toml": files.TASK + "[environment]\npip = ['--index-url=x']"}, "is not a package name"),
        ({"task.toml": files.TASK + "[environment]\ndockerfile = '../good/task.toml'"}, "must lie inside"),
    ],
)
def test_a_broken_task_is_never_dropped(changes, message):
    files.task("set/good")
    files.task("set/bad", changes)
    with pytest.raises(InputError, match=message):
        load("set")


def test_two_tasks_with_one_id():
    with pytest.raises(InputError, match="would both be task 'calc'"):
        load(files.task("a/calc"), files.task("b/calc"))


def test_a_folder_name_that_is_not_text():
    with pytest.raises(InputError, match="path is not UTF-8"):
        load(files.task("caf\udce9"))


@pytest.mark.parametrize(
    "name, text",
    [
        ("fix.json", '{"task_id": "a", "requirements": ["Fix."]}'),
        ("fix.toml", '\ufefftask_id = "a"\r\n[success_criteria]\r\nmust_pass = true\r\n'),
    ],
)
def test_a_one_file_task_in_another_syntax_is_not_passed_over(name, text):
    files.task("set/calc")
    files.write("set", {"notes.json": json.dumps({"said": text, "task_id": "a"})})
    assert [task.id for task in find_tasks(["set"])] == ["calc"]
    with pytest.raises(InputError, match=r"Save it as fix\.yaml"):
        find_tasks([files.write("set", {name: text})])
