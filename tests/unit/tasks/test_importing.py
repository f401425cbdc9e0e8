"""What all importers share: the output, stored workspaces and reading git."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import files
from support.command import trialbox
from support.swebench import commit, git
from trialbox import registry
from trialbox.core.errors import FaultError, InputError
from trialbox.core.tree import FOLDER, Entry, file_of, overlay, read_tree
from trialbox.tasks.discover import find_tasks, select_tasks
from trialbox.tasks.gitrepo import tree_at
from trialbox.tasks.importing import NewTask, import_tasks
from trialbox.tasks.shared import Store, base_tree

TREE = overlay({"a/b/run": file_of(b"\0\xff", True), "a/link": Entry("link", identity="/etc"), "empty": FOLDER})
TASK = Path("set/one/task.toml")


@pytest.fixture
def importing(monkeypatch):
    def run(importer, out="out", **keys):
        monkeypatch.setattr(registry, "load", lambda *_: importer)
        return import_tasks("own", Path("source"), Path(out), **keys)

    return run


def two(source, job):
    job.expect(2)
    yield from (NewTask(name, TREE, name) for name in ("one", "two"))


def test_a_review_can_take_a_task_back(importing):
    shown = []
    job = importing(two, ".", show=lambda *counts: shown.append(counts), review=lambda job: job.drop("one", "why"))
    assert (os.listdir(), read_tree(Path("two")), job.dropped) == (["two"], TREE, [("one", "why")])
    assert shown[:3] == [(0, 2), (1, 2), (2, 2)]


def test_an_interrupted_import_leaves_nothing(importing):
    def interrupted(source, job):
        yield from two(source, job)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        importing(interrupted, "deep/out")
    assert not os.listdir()


def test_an_import_that_is_given_no_time_to_clean_up_leaves_nothing():
    Path("set.jsonl").write_text("{}\n")
    code = "import os, pathlib as p, trialbox.tasks.importing as i\n"
    code += "i.import_tasks('humaneval', p.Path('set.jsonl'), p.Path('out'), show=lambda *_: os._exit(130))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 130
    deadline = time.monotonic() + 30
    while os.listdir() != ["set.jsonl"]:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_what_a_killed_import_left_is_not_in_the_way(importing):
    Path("out/.importing-old").mkdir(parents=True)
    assert list(importing(two).ids) == ["one", "two"]


@pytest.mark.parametrize("name, path", [("_shared", "a"), ("a.", "a"), ("/a", "a"), ("a", "../b"), ("a", "/b")])
def test_no_task_leads_out_of_its_folder(importing, name, path):
    with pytest.raises(InputError, match=r"^place: "):
        importing(lambda *_: [NewTask(name, {path: file_of(b"")}, "place")])
    assert not os.listdir()


def test_progress_and_every_bad_record_are_named():
    record = {"prompt": "", "canonical_solution": "", "test": "", "entry_point": "f"}
    lines = [json.dumps(record | {"task_id": f"t{number}"}) for number in range(50)]
    lines[6], lines[48] = "{", "[]"
    files.write(".", {"a.jsonl": "\n".join(lines)})
    said = trialbox("import", "humaneval", "a.jsonl", "--out", "out", status=2).stderr
    assert all(part in said for part in ("Importing: 0 of 50", "a.jsonl, line 7: not JSON", "a.jsonl, line 49: "))
    assert os.listdir() == ["a.jsonl"]


def test_workspaces_share_what_they_have_in_common():
    store, other = Store(Path("set")), overlay(TREE, {"new": file_of(b"new")})
    first, before = store.add(TREE), len(os.listdir("set/_shared/objects"))
    second = store.add(other)
    assert (base_tree(TASK, first), base_tree(TASK, second)) == (TREE, other)
    assert len(os.listdir("set/_shared/objects")) == before + 1


def test_tasks_read_a_shared_folder_once_and_the_next_search_reads_it_again():
    task = {"task.toml": f'base = "app"\n{files.TASK}', "prompt.md": "Fix it."}
    for name in ("one", "two"):
        files.write(f"set/{name}", task)
    for content in (b"first", b"later"):
        files.write("set/_shared/app", {"calc.py": content})
        one, two = (task.workspace["calc.py"] for task in select_tasks(find_tasks(["set"]), ()))
        assert one is two
        assert one.read() == content


def test_changed_content_is_noticed_on_loading_and_on_reading():
    name = Store(Path("set")).add({"a": (entry := file_of(b"one"))})
    tree = base_tree(TASK, name)
    Path("set/_shared/objects", entry.identity).write_text("two")
    with pytest.raises(FaultError, match="was edited"):
        tree["a"].read()
    Path("set").rename("moved")
    with pytest.raises(InputError, match="has been changed"):
        base_tree(Path("moved/one/task.toml"), name)


@pytest.mark.parametrize(
    "listing", [{"..": ["link", "a"]}, {"a/b": ["link", "a"]}, {"a": ["file", "../../secret"]}, {"a": 1}, []]
)
def test_a_listing_can_name_nothing_else(listing):
    files.write("set", {"_shared/x.json": json.dumps(listing), "_shared/objects/a": "", "secret": ""})
    with pytest.raises(InputError, match="again"):
        base_tree(TASK, "x")


def test_a_commit_is_read_exactly_and_nothing_of_the_repositorys_is_run(monkeypatch):
    files.write("clone", {"bin/run": b"\0\r\n", "kept": "$Format:%H$\n", "é \n": ""})
    Path("clone/bin/run").chmod(0o755)
    Path("clone/link").symlink_to("bin/run")
    first = commit({".gitattributes": "kept export-ignore export-subst filter=own\n"})
    expected = read_tree(Path("clone"))
    git("update-index", "--add", "--cacheinfo", f"160000,{first},module")
    git("commit", "-qm", "Add a submodule")
    for key in ("filter.own.smudge", "filter.own.clean", "core.fsmonitor"):
        git("config", key, f"touch {Path('ran').resolve()}")
    monkeypatch.setenv("GIT_DIR", "elsewhere")
    tree = tree_at(Path("clone"), first)
    assert (tree, tree_at(Path("clone"), "HEAD")) == (expected, expected | {"module": FOLDER})
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Entry.read, [*tree.values()] * 20)) == [expected[path].read() for path in tree] * 20
    assert not Path("ran").exists()


def test_a_partial_clone_is_not_filled_in():
    commit({"a": "one"})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--bare", "--filter=blob:none", Path("clone").resolve().as_uri(), "../partial")
    with pytest.raises(InputError, match="full clone"):
        tree_at(Path("partial"), "HEAD")
