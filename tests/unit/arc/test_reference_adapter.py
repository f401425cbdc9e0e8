"""The parts of adapters/arc that need no sandbox."""

import hashlib
import importlib
import io
import os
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


SERVE = """exec {python} -c "
import http.server as h, os
class Handler(h.BaseHTTPRequestHandler):
    def do_GET(self): self.send_response({status}); self.end_headers()
assert os.environ['PORT'] != '3000'
open('data.db', 'w')
h.HTTPServer(('127.0.0.1', int(os.environ['PORT'])), Handler).serve_forever()"
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize(
    "app, problem",
    [
        ({"deploy.sh": SERVE.format(python=sys.executable, status=200)}, "None"),
        ({"deploy.sh": SERVE.format(python=sys.executable, status=404)}, "`GET /` answers 404"),
        ({"deploy.sh": "echo no module; exit 3"}, "exit code 3\nno module"),
        ({"frontend/package.json": "{}"}, "the deliverable lacks backend/"),
    ],
)
def test_the_smoke_test_names_the_problem_and_leaves_no_data(flow, app, problem):
    assert problem in str(flow("smoke").problem_with(Path(files.write("app", app)).resolve(), "web"))
    assert not Path("app/data.db").exists()


def test_the_probe_tells_a_live_endpoint_from_a_wrong_one(flow, scripted, monkeypatch):
    endpoint, url = flow("endpoint"), scripted.serve(lambda _: [])
    assert "OPENAI_BASE_URL and OPENAI_API_KEY not set" in endpoint.probe("any")
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    assert endpoint.probe("any") is None
    monkeypatch.setenv("OPENAI_BASE_URL", url.removesuffix("/v1"))
    assert "answered 404" in endpoint.probe("any")


@pytest.mark.skipif(sys.platform == "win32", reason="it runs a shell script")
def test_a_downloaded_program_gets_the_prompt_and_a_home_of_its_own(flow, tmp_path, monkeypatch):
    script = b'#!/bin/sh\n{ cat; echo " $1"; cat ~/config; } >seen\n'
    files.write(".", {"agent": script})
    monkeypatch.setenv("HOME", str(tmp_path))
    binary = flow("download").Download(((tmp_path / "agent").as_uri(),), hashlib.sha256(script).hexdigest())
    program = flow("programs").Program(("{download}", "{model}"), home={"config": "{token}"}, download=binary)
    env = {"PATH": os.defpath, "MODEL": "m", "OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "unused"}
    program.work("Build it.", tmp_path, env, 30)
    assert Path("seen").read_text() == "Build it. m\nk" and not Path("config").exists()
