import tomllib

import pytest

from support import files
from trialbox.core.tree import file_of, overlay
from trialbox.graders.protect import trusted_tree
from trialbox.tasks.discover import find_tasks

PROJECT = "[project]\nversion = '1'\n[tool.pytest]\nstrict = true\n"
EXTRA = {
    "prompt.md": "Write statistics.py too.",
    "workspace/pyproject.toml": PROJECT,
    "workspace/web/checks.py": "",
    "workspace/web/tests.py": "",
    "workspace/run.sh": "pytest",
    "workspace/tests/expected.txt": "3",
    "workspace/web/test/client.py": "",
    "solution/queue.py": "",
}


@pytest.mark.parametrize(
    "path, content, counts",
    [
        ("calc.py", "x", True),
        ("queue.py", "x", True),
        ("statistics.py", "x", True),
        ("web/json.py", "x", True),
        ("web/test/client.py", "x", True),
        ("pyproject.toml", PROJECT.replace("'1'", "'2'"), True),
        ("setup.cfg", "[metadata]\nname = x", True),
        ("pyproject.toml", "tool.pytest.strict = false", False),
        ("web/checks.py", "x", False),
        ("web/tests.py", "x", False),
        ("run.sh", "x", False),
        ("tests/expected.txt", "x", False),
        ("web/conftest.py", "x", False),
        ("sitecustomize/__init__.py", "x", False),
        ("json.py", "x", False),
        ("pluggy/__init__.py", "x", False),
        ("pytest.pyc", "x", False),
        ("a-1.dist-info/entry_points.txt", "x", False),
    ],
)
def test_which_edits_count(path, content, counts):
    task = find_tasks([files.task(changes=EXTRA)])[0].load()
    edit = file_of(content.encode())
    tree, ignored = trusted_tree(
        task, overlay(task.workspace, {path: edit}), "sh ./run.sh calc.py", ["web/checks.py::test_a"], ()
    )
    assert (tree.get(path), ignored) == ((edit, []) if counts else (task.workspace.get(path), [path]))


def test_a_shared_file_keeps_its_edits_but_for_pytests_section():
    task = find_tasks([files.task(changes=EXTRA)])[0].load()
    project = PROJECT.replace("'1'", "'2'").replace("true", "false") + "[tool.other]\nx = 1\n"
    edits = {"pyproject.toml": file_of(project.encode()), "setup.cfg": file_of(b"[tool:pytest]\naddopts = -k a\n[b]\n")}
    tree, ignored = trusted_tree(task, overlay(task.workspace, edits), "pytest", (), ())
    assert tomllib.loads(tree["pyproject.toml"].read().decode()) == {
        "project": {"version": "2"},
        "tool": {"pytest": {"strict": True}, "other": {"x": 1}},
    }
    assert (tree["setup.cfg"].read(), ignored) == (b"[b]\n", list(edits))
