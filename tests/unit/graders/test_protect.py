import pytest

from support import files
from trialbox.core.tree import file_of, overlay
from trialbox.graders.protect import trusted_tree
from trialbox.tasks.discover import find_tasks

PROJECT = "[project]\nversion = '1'\n[tool.pytest]\nstrict = true\n"
EXTRA = {
    "prompt.md": "Write statistics.py too.",
    "workspace/pyproject.toml": PROJECT,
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
        ("pyproject.toml", PROJECT.replace("true", "false"), False),
        ("setup.cfg", "[tool:pytest]\naddopts = -k zero", False),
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
    tree, ignored = trusted_tree(task, overlay(task.workspace, {path: edit}), "sh ./run.sh calc.py", ())
    assert (tree.get(path), ignored) == ((edit, []) if counts else (task.workspace.get(path), [path]))
