import subprocess
import sys
from pathlib import Path

import pytest

from support import bundles, files
from trialbox import loaded
from trialbox.bundle import loading
from trialbox.core.errors import InputError
from trialbox.core.placeholders import machine_name
from trialbox.sandbox.shipping.shelf import HOST, Shelf
from trialbox.settings import Settings
from trialbox.tasks.discover import find_tasks

PIP = {"task.toml": files.TASK + '[environment]\npip = ["six"]\n'}
IMAGE = {"task.toml": files.TASK + '[environment]\nimage = "mine:latest"\n'}


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch, bwrap):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "dätä"))


def load(path):
    return loading.load(path, Settings(backend="bwrap"), lambda _: None)


def refused(path, words):
    with pytest.raises(InputError, match=words):
        load(path)
    assert [path.name for path in loaded.home().parent.rglob("*") if path.name not in ("bundles", "lock")] == []


def task_of(source):
    return find_tasks([source])[0].load()


def test_a_suite_is_found_by_name_until_it_is_removed():
    _, checksum, _ = load(bundles.bundle())
    assert task_of("mine").ref.digest == task_of("b-source/calc").ref.digest
    assert list(loading.listing()) == [checksum[:12]]
    loading.remove(checksum[:12], Settings(cache_dir=Path("cache")))
    with pytest.raises(InputError, match="neither a folder nor"):
        task_of("mine")


def test_the_later_bundle_wins_and_loading_again_mends():
    first, second = bundles.bundle("a"), bundles.bundle("b", task={"prompt.md": "Other.\n"})
    load(first)
    load(second)
    assert task_of("mine").prompt == "Other.\n"
    next(loaded.bundles()[1].glob("suites/mine/index.json")).unlink()
    load(first)
    assert (task_of("mine").prompt, len(loaded.bundles())) == (files.CALC["prompt.md"], 2)


@pytest.mark.parametrize("kept", [1, 100, 3000, -1, -81])
def test_one_that_is_cut_short(kept):
    path = bundles.bundle()
    path.write_bytes(path.read_bytes()[:kept])
    refused(path, "cut short")


def test_a_change_anywhere_is_found():
    whole = (path := bundles.bundle()).read_bytes()
    for place in (*range(0, len(whole), 509), len(whole) - 1):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        refused(path, "altered or damaged|cut short or damaged")


@pytest.mark.parametrize("content", [b"", b"PK\3\4", bytes(4096)])
def test_another_kind_of_file(content):
    refused(Path(files.write(".", {"b": content}), "b"), "not a trialbox bundle")


def test_a_file_that_its_manifest_does_not_vouch_for():
    other = {"wheels/x.whl": Path(files.write(".", {"x": "x"}), "x")}
    refused(bundles.bundle("a", other), "disagree on 'wheels/x.whl'")
    wrong = bundles.bundle("b", other, lambda manifest: manifest["checksums"].update({"wheels/x.whl": "0" * 64}))
    refused(wrong, "x.whl does not match")


@pytest.mark.parametrize("name", ["../x", "/x", "blobs/../../x", "blobs/..", "wheels/a\\..\\x"])
def test_a_member_that_escapes(name):
    refused(bundles.bundle(more={name: Path(files.write(".", {"x": "x"}), "x")}), "escapes")


@pytest.mark.parametrize(
    "members",
    [
        {"suites": "/", "suites/../../x": "x"},
        {"/x": "x"},
        {"shipment.json": "{}"},
        {"suites": "/", "suites/mine": "-> /etc"},
        {"agents": "/", "agents/a": "-> /etc"},
        {"agents": "/", "agents/a": "/", "agents/a/up": "-> ../../..", "agents/a/up/x": "x"},
        {"agents": "/", "agents/a": "/", "agents/a/x": "=> /etc/passwd"},
    ],
)
def test_a_task_file_that_escapes(members):
    refused(bundles.bundle(own_files=members), "escapes")


@pytest.mark.parametrize("layer", [{"../x": "x"}, {"up": "-> /", "up/x": "x"}, {"x": "=> ../etc/passwd"}])
def test_a_layer_that_escapes(layer):
    refused(bundles.bundle(layer=layer), "escapes")


def test_another_architecture_format_or_size():
    refused(bundles.bundle("a", machine="linux/s390x"), f"for linux/s390x, and this is {machine_name()}")
    refused(bundles.bundle("b", edit=lambda manifest: manifest.update(format_version=2)), "its format is 2")
    for name, size, words in (("c", 10, "not what its manifest says"), ("d", 1 << 60, "Make room")):
        refused(bundles.bundle(name, edit=lambda manifest, n=size: manifest["shipment"]["files"].update(size=n)), words)


def test_the_installer_refuses_before_it_writes():
    def said(path):
        done = subprocess.run([sys.executable, path, "--into", "x"], capture_output=True, text=True, check=False)
        assert done.returncode and not Path("x").exists() and "Traceback" not in done.stderr
        return done.stderr

    assert "is for linux/s390x" in said(bundles.bundle("a", machine="linux/s390x"))
    path = bundles.bundle()
    assert "is for Python 3.99" in said(path)
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"2027-01-01", b"2027-01-02"))
    assert "altered or damaged" in said(path)
    path.write_bytes(whole[:2000])
    assert "the file was cut short" in said(path)


@pytest.mark.parametrize(
    "changes, keys, is_host, borrows",
    [
        (PIP, {}, True, True),
        ({}, {}, False, True),
        ({}, {}, True, False),
        (IMAGE, {}, False, False),
        ({}, {"maker": HOST}, False, False),
        (PIP, {"maker": HOST}, True, True),
        ({}, {"maker": "Docker from ubuntu"}, False, False),
        (PIP, {"recipe": "of another release"}, False, False),
    ],
)
def test_other_tasks_borrow_only_what_would_have_been_built_the_same(changes, keys, is_host, borrows):
    load(bundles.bundle(task=changes, **keys))
    shelf = Shelf((), machine_name(), Settings(), is_host)
    assert shelf.find(task_of("mine"))["/"].image.id == "b-source"
    assert bool(shelf.find(task_of("b-source/calc"))) == borrows
