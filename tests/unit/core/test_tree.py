from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import files
from trialbox.core.errors import FaultError
from trialbox.core.tree import FOLDER, Entry, file_of, overlay, parents, read_tree

LINK, FILE = Entry("link", identity="/etc"), file_of(b"x")
PATHS = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map("/".join)
TREES = st.lists(st.tuples(PATHS, st.sampled_from([LINK, FILE, FOLDER]))).map(
    lambda items: overlay(*({path: entry} for path, entry in items))
)


@settings(derandomize=True, database=None, deadline=None)
@given(TREES, TREES)
def test_the_top_layer_is_whole_and_no_path_leads_through_a_link(base, top):
    merged = overlay(base, top)
    assert top.items() <= merged.items()
    assert all(merged[folder] == FOLDER for path in merged for folder in parents(path))


def test_reading_follows_no_link_and_leaves_out_history():
    files.write("w", {"a/f": "x", ".git/HEAD": "", "a/__pycache__/f.pyc": ""})
    Path("w/l").symlink_to("/etc")
    assert read_tree(Path("w")) == {"a": FOLDER, "a/f": FILE, "l": LINK}


def test_a_file_edited_after_it_was_read_is_a_fault():
    tree = read_tree(Path(files.write("w", {"f": "x"})))
    files.write("w", {"f": "y"})
    with pytest.raises(FaultError, match="f was edited during the run"):
        tree["f"].read()
