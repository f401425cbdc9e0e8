import weakref
from dataclasses import replace
from pathlib import Path

import pytest

from trialbox.core.errors import FaultError
from trialbox.core.spool import Spool
from trialbox.core.tree import file_of, read_entry
from trialbox.sandbox import parcels
from trialbox.sandbox.keeper import frames


def sent(tree):
    taken = frames.Unpacker().feed(b"".join(parcels.put_frames(0, tree)))
    return b"".join(payload for kind, _, payload in taken if kind == frames.DATA)


def content(tree):
    return b"".join(tree[path].read() for path in sorted(tree))


@pytest.fixture
def tree():
    return {f"file{number}": file_of(b"%d," % number) for number in range(3 * parcels.LARGE_TREE)}


def test_a_change_has_little_read_again(tree):
    reads = []

    def counted(entry):
        return replace(entry, chunks=lambda: reads.append(entry) or entry.chunks())

    watched = {path: counted(entry) for path, entry in tree.items()}
    assert sent(watched) == content(tree)
    reads.clear()
    assert sent(watched | {"file0 new": file_of(b"new")}) == content(tree | {"file0 new": file_of(b"new")})
    assert len(reads) < len(tree) / 2


def test_an_entry_that_claims_anothers_hash_is_never_sent_in_its_place(tree):
    """An agent that is alive between its rounds can change a file after its hash was taken."""
    forged = tree | {"file7": replace(tree["file7"], chunks=lambda: iter([b"?!"]))}
    assert forged == tree
    assert [b"?!" in sent(one) for one in (forged, tree, forged)] == [True, False, True]


def test_what_an_agent_wrote_is_let_go_with_its_trial(tree):
    spool = Spool()
    spool.write(b"?!")
    assert b"?!" in sent(tree | {"file7": replace(tree["file7"], chunks=spool.whole())})
    spool = weakref.ref(spool)
    assert spool() is None


def test_a_full_depot_starts_again(tree, monkeypatch):
    monkeypatch.setattr(parcels, "MAX_KEPT", 2000)
    assert sent(tree) == sent(tree) == content(tree)


def test_a_file_edited_during_a_run_is_a_fault_or_is_sent_as_it_was(tree):
    Path("f").write_text("before")
    early, late = (tree | {"f": read_entry("f")} for _ in range(2))
    first = sent(early)
    Path("f").write_text("edited")
    assert sent(early) == first
    for _ in range(2):
        with pytest.raises(FaultError, match="f was edited during the run"):
            sent(late)
