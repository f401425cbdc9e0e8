"""A workspace so large that the runner keeps its content from one sandbox to the next."""

import random
from dataclasses import replace

import pytest

from trialbox.core.errors import FaultError
from trialbox.core.tree import changed_paths, file_of, overlay
from trialbox.sandbox.keeper.frames import CHUNK
from trialbox.sandbox.parcels import LARGE_TREE, MAX_PARCEL

CHANCE = random.Random(3)
SIZES = [*(CHANCE.choice((0, 1, 300)) for _ in range(LARGE_TREE)), CHUNK - 1, CHUNK, CHUNK + 1, MAX_PARCEL + 1]
TREE = overlay(
    {f"part{number % 9}/file{number}": file_of(CHANCE.randbytes(size)) for number, size in enumerate(SIZES)},
    {"mapped": file_of(b"mapped"), "stamped": file_of(b"stamped")},
)
EDIT = """
import mmap, os
os.rename('part0', 'moved')
file = open('mapped', 'r+b'); view = mmap.mmap(file.fileno(), 0); view[0] ^= 32
was = os.stat('stamped')
with open('stamped', 'r+b') as file: file.write(b'S')
os.utime('stamped', ns=(was.st_atime_ns, was.st_mtime_ns))
"""


def test_changes_reach_the_grader_and_no_other_trial(subject, python):
    moved = {path.replace("part0", "moved"): entry for path, entry in TREE.items()}
    expected = moved | {"mapped": file_of(b"Mapped"), "stamped": file_of(b"Stamped")}
    with subject.open() as sandbox:
        sandbox.put(sandbox.places.workspace, TREE)
        assert python(sandbox, EDIT).code == 0
        work = sandbox.get(sandbox.places.workspace, TREE).tree
    assert changed_paths(expected, work) == []
    for tree in (work, TREE):
        with subject.open() as sandbox:
            sandbox.put(sandbox.places.workspace, tree)
            assert changed_paths(tree, sandbox.get(sandbox.places.workspace, {}).tree) == []


@pytest.mark.parametrize("error", [-1, 1])
def test_content_of_another_size_than_listed_is_refused(own_root, error):
    """Files follow each other with no mark between them."""
    tree = {"a": replace(file_of(b"one"), size=3 + error), "b": file_of(b"two")}
    with pytest.raises(FaultError, match="content came than was listed"):
        own_root.put(own_root.places.workspace, tree)
