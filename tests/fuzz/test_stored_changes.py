"""A run's folder is copied about, and may be a stranger's."""

import gzip
import io
import json
import re
import tarfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.fuzzing import damaged, mutated, seeded
from trialbox.core.errors import InputError
from trialbox.core.tree import FOLDER, Entry, file_of, overlay
from trialbox.store.changes import load_changes, save_changes

PRISTINE = {"gone": file_of(b"1"), "same": file_of(b"2"), "edited": file_of(b"3")}
FINAL = {"same": file_of(b"2"), "edited": file_of(b"4"), "é": FOLDER, "é/new": file_of(bytes(range(256)), True)}
FINAL["link"] = Entry("link", identity="/etc")
HERE, LISTING, ARCHIVE = Path(), Path("changes.json"), Path("changes.tar.gz")


def loaded():
    try:
        return load_changes(HERE, PRISTINE)
    except InputError as error:
        assert "changes." in str(error)
        return None


@seeded(60)
@given(st.data())
def test_a_damaged_archive_is_refused_and_never_misread(data):
    save_changes(HERE, PRISTINE, FINAL)
    ARCHIVE.write_bytes(data.draw(damaged(ARCHIVE.read_bytes())))
    assert loaded() in (None, FINAL)


@seeded(60)
@given(st.data())
def test_nothing_in_either_file_leads_out_of_the_workspace(data):
    save_changes(HERE, PRISTINE, FINAL)
    if data.draw(st.booleans()):
        LISTING.write_text(json.dumps(data.draw(mutated([json.loads(LISTING.read_bytes())]))))
    else:
        ARCHIVE.write_bytes(gzip.compress(data.draw(damaged(gzip.decompress(ARCHIVE.read_bytes())))))
    assert all({"", ".", ".."}.isdisjoint(path.split("/")) for path in loaded() or ())


@seeded(50)
@given(st.lists(st.binary(min_size=1, max_size=120), min_size=2, max_size=3))
def test_no_name_that_an_agent_can_give_a_file_is_refused(names):
    *parts, target = (b"".join([b"_", *re.split(b"[/\0]", name)]).decode(errors="surrogateescape") for name in names)
    final = overlay({"/".join(parts): Entry("link", identity=target), f"d{target}": FOLDER})
    save_changes(HERE, PRISTINE, final)
    assert loaded() == final


@pytest.mark.parametrize("name", ["../out", "/tmp/out", "a/../../out", "a//b"])
def test_a_path_that_leads_out_is_refused(name):
    save_changes(HERE, {}, {name: file_of(b"x")})
    assert loaded() is None


def test_a_sparse_file_is_refused_before_it_is_filled_in():
    save_changes(HERE, {}, {"a": file_of(b"x")})
    member = tarfile.TarInfo("a")
    member.size, member.pax_headers = 1, {"GNU.sparse.map": "0,1", "GNU.sparse.size": str(1 << 26)}
    with tarfile.open(ARCHIVE, "w:gz") as archive:
        archive.addfile(member, io.BytesIO(b"x"))
    assert loaded() is None
