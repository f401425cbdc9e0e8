import gzip
import json
from pathlib import Path

import pytest

from support import files
from trialbox.core.errors import InputError
from trialbox.core.tree import read_tree
from trialbox.tasks.importing import import_tasks

RECORD = {
    "task_id": "Set/0",
    "prompt": 'def one():\n    """Größe."""\n',
    "canonical_solution": "    return 4321\n",
    "test": "def check(candidate):\n    assert candidate()\n",
    "entry_point": "one",
}


def line(**changes):
    return json.dumps(RECORD | changes, ensure_ascii=False) + "\n"


def imported(name, content):
    files.write(".", {name: content})
    import_tasks("humaneval", Path(name), Path(f"{name}.out"))
    return read_tree(Path(f"{name}.out"))


def test_the_answer_is_only_in_the_solution():
    tree = imported("a.jsonl", line())
    assert [path for path, entry in tree.items() if b"4321" in entry.read()] == ["Set/0/solution/solution.py"]


def test_the_same_tasks_however_the_file_was_saved():
    saved = f"\ufeff{line()}\n".replace("\n", "\r\n")
    assert imported("a.jsonl", line()) == imported("b.jsonl", saved) == imported("c.gz", gzip.compress(saved.encode()))


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.jsonl", line() + "{\n", "line 2: not JSON"),
        ("a.jsonl", line() + line(), "line 2: the id 'Set/0' clashes with that of a.jsonl, line 1"),
        ("a.jsonl", line() + line(task_id="Set"), "line 2: the id 'Set' clashes"),
        ("a.jsonl", line(task_id="../out"), "line 1: the id"),
        ("a.jsonl", line(entry_point="a; b"), "line 1: entry_point"),
        ("a.jsonl", line(canonical_solution="("), "are not Python"),
        ("a.jsonl", "{}\n", "the key 'prompt' is missing"),
        ("a.jsonl", "", "no records"),
        ("a.json", json.dumps([RECORD, 7]), "record 2: must be a table"),
        ("a.gz", gzip.compress(line().encode())[:-12], "ended before"),
    ],
)
def test_bad_input_writes_nothing(name, content, message):
    with pytest.raises(InputError, match=message):
        imported(name, content)
    assert not Path(f"{name}.out").exists()


def test_an_existing_folder_is_left_alone():
    files.write("a.jsonl.out", {"mine": "kept"})
    with pytest.raises(InputError, match="already exists"):
        imported("a.jsonl", line())
    assert Path("a.jsonl.out/mine").read_text() == "kept"
