"""Files into and out of a sandbox, on every backend."""

import random
import sys

import pytest

from trialbox.core.errors import FaultError
from trialbox.core.tree import FOLDER, Entry, file_of, overlay

BIG = random.Random(2).randbytes(3_000_000)
TREE = overlay(
    {
        "a/b/plain.txt": file_of(b"plain"),
        "run.sh": file_of(b"#!/bin/sh\necho ran", executable=True),
        "big": file_of(BIG),
        "empty": file_of(b""),
        "empty folder": FOLDER,
        "link": Entry("link", identity="a/b/plain.txt"),
        "-odd\n名前" + " \udcff" * (sys.platform == "linux"): file_of(b"odd"),
    }
)
PLAIN = {path: entry for path, entry in TREE.items() if entry.kind != "link" and "odd" not in path}


def test_plain_files_come_back_unchanged(sandbox, python):
    sandbox.put(sandbox.places.workspace, PLAIN)
    python(sandbox, "import os; os.remove('empty'); open('größe', 'wb').write(b'a\\r\\n\\x1a\\n')")
    expected = {path: entry for path, entry in PLAIN.items() if path != "empty"} | {"größe": file_of(b"a\r\n\x1a\n")}
    assert sandbox.get(sandbox.places.workspace, PLAIN).tree == expected


def test_a_link_in_place_of_a_folder_is_not_followed(sandbox, posix, shell):
    sandbox.put(f"{sandbox.places.tmp}/outer/share", PLAIN)
    assert shell(sandbox, 'rm -r "$TMPDIR/outer/share" && ln -s /usr/share "$TMPDIR/outer/share"').code == 0
    assert sandbox.get(f"{sandbox.places.tmp}/outer/share", {}).tree == {}


def test_a_tree_survives_the_round_trip(sandbox, posix, shell):
    sandbox.put(sandbox.places.workspace, TREE)
    assert shell(sandbox, "./run.sh; cat link").out == "ran\nplain"
    back = sandbox.get(sandbox.places.workspace, {}).tree
    assert back == TREE
    assert {path: entry.read() for path, entry in back.items()} == {path: entry.read() for path, entry in TREE.items()}


def test_every_kind_of_change_is_seen(sandbox, posix, shell):
    sandbox.put(sandbox.places.workspace, TREE)
    assert shell(sandbox, "set -e; mv a c; chmod -x run.sh; rm empty; ln -sfn /etc link; echo >new").code == 0
    tree = sandbox.get(sandbox.places.workspace, TREE).tree
    assert set(tree) ^ set(TREE) == {"a", "a/b", "a/b/plain.txt", "c", "c/b", "c/b/plain.txt", "empty", "new"}
    assert (tree["run.sh"].executable, tree["link"]) == (False, Entry("link", identity="/etc"))
    assert tree["big"] is TREE["big"]


def test_an_edit_that_leaves_size_and_times_alone_is_seen(sandbox, python):
    sandbox.put(sandbox.places.workspace, PLAIN)
    script = "import mmap; file = open('a/b/plain.txt', 'r+b'); view = mmap.mmap(file.fileno(), 0); view[0] ^= 32"
    python(sandbox, script)
    assert sandbox.get(sandbox.places.workspace, PLAIN).tree["a/b/plain.txt"].read() == b"Plain"


def test_what_cannot_be_taken_is_named_and_spoils_nothing_else(sandbox, posix, shell):
    deep = "python3 -c \"import os\nfor _ in range(3000): os.mkdir('d'); os.chdir('d')\""
    script = f"set -e; mkfifo pipe; truncate -s 1T sparse; mkdir shut; echo kept >shut/file; {deep}"
    assert shell(sandbox, f"{script}; chmod 0 shut/file shut .").code == 0
    snapshot = sandbox.get(sandbox.places.workspace, {})
    assert snapshot.tree["shut/file"].read() == b"kept\n"
    reasons = sorted(note.rpartition(": ")[2] for note in snapshot.left_out)
    assert reasons == ["not a file, folder or link", "path too long", "too large"]


def test_a_folder_that_is_gone_is_empty(sandbox):
    assert sandbox.get(f"{sandbox.places.tmp}/never-made", {}).tree == {}


def test_a_put_that_does_not_fit_is_a_fault(subject):
    with subject.open(workspace_mb=1) as sandbox, pytest.raises(FaultError, match="No space left"):
        sandbox.put(sandbox.places.workspace, TREE)
