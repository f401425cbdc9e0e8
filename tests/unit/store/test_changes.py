from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from trialbox.core.tree import CHUNK, FOLDER, Entry, file_of, overlay
from trialbox.store.changes import load_changes, save_changes

PATHS = st.lists(st.sampled_from(["a", "größe", "\udcff\n", " ", "n" * 200]), min_size=1, max_size=3).map("/".join)
FILES = [file_of(content, executable) for content in (b"", b"x", bytes(2 * CHUNK)) for executable in (True, False)]
ENTRIES = st.sampled_from([*FILES, FOLDER, Entry("link", identity="/etc/"), Entry("link", identity="../\udcff")])
TREES = st.lists(st.dictionaries(PATHS, ENTRIES, max_size=1), max_size=6).map(lambda layers: overlay(*layers))


@settings(derandomize=True, database=None, deadline=None)
@given(TREES, TREES)
def test_the_final_workspace_comes_back_whole(pristine, final):
    with TemporaryDirectory() as folder:
        save_changes(Path(folder), pristine, final)
        back = load_changes(Path(folder), pristine)
    assert back == final and all(back[path].read() == final[path].read() for path in final)
