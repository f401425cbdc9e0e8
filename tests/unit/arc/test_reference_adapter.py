"""The parts of adapters/arc that need no sandbox."""

import hashlib
import importlib
import io
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest

from support import files
from support.command import eventually, processes_with, trialbox
from trialbox import assets

TREE = """
id: ROOT
children:
- {id: late, dependencies: [folder, absent], children: [{id: 1.10, dependencies: [late]}]}
- id: refers
  scenarios: [{steps: [{Given: '\\ref[requirement](last)'}]}]
- {id: folder, children: [{id: a, dependencies: [b]}, {id: b, children: null, dependencies: null}]}
- {id: last, dependencies: [refers]}
"""


@pytest.fixture
def flow(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(assets.ADAPTERS / "arc")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return lambda name: importlib.import_module(f"flow.{name}")


def test_dependencies_come_first_through_folders_references_and_cycles(flow):
    files.write(".", {"requirements.yaml": "\ufeff" + TREE.replace("\n", "\r\n")})
    assert [leaf.id for leaf in flow("tree").in_order(flow("tree").load(Path()))] == [
        "b",
        "a",
        "1.10",
        "last",
        "refers",
    ]


def test_a_download_takes_the_first_address_with_the_right_checksum(flow, capsys):
    program, packed = b"#!/bin/sh\necho it runs\n", io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo("bin/agent")
        member.size = len(program)
        archive.addfile(member, io.BytesIO(program))
    files.write(".", {"bad/a.tar.gz": b"something else", "good/a.tar.gz": packed.getvalue()})
    urls = tuple(Path(name, "a.tar.gz").resolve().as_uri() for name in ("gone", "bad", "good"))
    download, digest = flow("download"), hashlib.sha256(packed.getvalue()).hexdigest()
    assert subprocess.check_output([download.Download(urls, digest, "bin/agent").path]) == b"it runs\n"
    said = capsys.readouterr()
    assert "wrong checksum" in said.out and said.err == said.out
    with pytest.raises(download.DownloadError):
        _ = download.Download(urls[:2], digest, "bin/agent").path


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_no_server_outlives_a_turn(flow, tmp_path):
    processes, marker = flow("processes"), str(tmp_path / "left")
    with processes.marked_environment() as env:
        script = f"setsid {sys.executable} -c 'import time; time.sleep(60)' {marker} &"
        assert processes.run(["sh"], tmp_path, env, 30, script).code == 0
        assert eventually(lambda: processes_with(marker))
    assert eventually(lambda: not processes_with(marker), 10)


def test_new_never_overwrites_and_refuses_what_a_zip_cannot_hold():
    files.write("mine", {"main.py": "my work"})
    assert "not an empty folder" in trialbox("arc", "new", "mine", status=2).stderr
    assert "control protocol" in trialbox("arc", "new", "other", "--agent", "oracle", status=2).stderr
    assert Path("mine/main.py").read_text() == "my work" and not Path("other").exists()
