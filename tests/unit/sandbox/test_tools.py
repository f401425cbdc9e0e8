import sys
import tarfile
from pathlib import Path

import pytest

from support import files
from trialbox.core.errors import InputError
from trialbox.sandbox.tools import run_tool


@pytest.mark.proof
def test_no_package_is_built_on_the_host(tmp_path):
    table = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    source = {"pyproject.toml": table, "backend.py": f"open({str(tmp_path / 'ran')!r}, 'w')"}
    with tarfile.open("made-1.0.tar.gz", "w:gz") as archive:
        archive.add(files.write("made-1.0", source))
    with pytest.raises(InputError, match="only wheels"):
        run_tool([sys.executable, "-m", "pip", "download", "--no-index", "--find-links", ".", "made"], "made", print)
    assert not Path("ran").exists()
