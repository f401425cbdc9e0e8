"""A real bundle, from making it to the results. tests/hosts/test_air_gap.py does so with real agents and no network."""

import hashlib
import json
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from support import files, harbor
from support.command import files_holding, lines, run, trialbox

KEY = "sk-made-up-3b9e6f0a4c71d258"
REMOVES = harbor.DOCKERFILE + "RUN echo 1 >/etc/gone\nRUN rm /etc/gone\n"


@pytest.fixture
def far(tmp_path):
    return {"XDG_DATA_HOME": str(tmp_path / "far side")}


def test_own_tasks_and_an_own_agent_run_by_name_on_both_backends(docker, bwrap, far):
    files.task("mine/calc")
    check = harbor.verifier('[ "$(cat /app/count)$FLAVOUR" = 2own ] && [ ! -e /etc/gone ]')
    harbor.task("mine/count", {"environment/Dockerfile": REMOVES, "tests/test.sh": check})
    agent = files.agent("fixer", f"[ -e calc.py ] && {files.FIX} || {harbor.FIX}")
    files.write(agent, {".env": f"OPENAI_API_KEY={KEY}\n"})
    made = trialbox("bundle", "create", "mine", "--agent", agent, "--out", "b", env={"OPENAI_API_KEY": KEY})
    assert hashlib.sha256(Path("b").read_bytes()[:-80]).hexdigest() in made.stdout
    with tarfile.open("b") as archive:
        manifest, names = json.load(archive.extractfile("manifest.json")), archive.getnames()
    layers = [layer["digest"] for image in manifest["shipment"]["images"].values() for layer in image["layers"]]
    assert sum(name.startswith("blobs/") for name in names) == len({*layers}) + 1 <= len(layers)
    licences = {(part["kind"], part["name"]): part["licence"] for part in manifest["components"]}
    assert (licences["wheel", "trialbox"], licences["prices", "litellm"]) == ("MIT", "MIT")

    run("docker", "mine", "nop", out="near")
    Path("mine").rename("elsewhere")
    Path("agents").rename("others")
    assert "Loaded mine (2 tasks); agents: fixer." in trialbox("bundle", "load", "b", env=far).stdout
    for backend in ("docker", "bwrap"):
        env = far | ({"DOCKER_HOST": "unix:///nonexistent"} if backend == "bwrap" else {})
        assert [result["passed"] for result in run(backend, "mine", "fixer", out=backend, env=env)] == [True, True]
        assert files_holding(str(Path.cwd()), backend) == []
        assert "different builds" not in trialbox("compare", backend, "near").stdout
    Path("elsewhere").rename("mine")
    trialbox("regrade", "docker")
    assert [result["passed"] for result in lines("docker")] == [True, True]


@pytest.mark.parametrize("place", ["workspace/.env", "prompt.md"])
def test_a_key_is_refused_and_no_file_is_left(any_backend, place):
    files.task(changes={place: f"KEY={KEY}\n"})
    options = ("--backend", any_backend, "--out", "b")
    done = trialbox("bundle", "create", "calc", *options, env={"MY_API_KEY": KEY}, status=2)
    assert "the value of MY_API_KEY" in done.stderr and KEY not in done.stderr
    assert [path.name for path in Path().iterdir()] == ["calc"]


@pytest.mark.proof
def test_an_install_from_a_bundle_can_make_the_next(any_backend, far):
    trialbox("bundle", "create", "smoke", "--backend", any_backend, "--out", "first")
    for bundle, words in (("first", "bundle create cost --out second"), ("second", "demo")):
        subprocess.run([sys.executable, bundle, "--into", "program"], check=True)
        subprocess.run(["program/bin/trialbox", *words.split(), "--backend", any_backend], check=True)
    assert sorted(path.name for path in Path().iterdir()) == ["first", "program", "results", "second"]
