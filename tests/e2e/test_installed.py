"""The package outside its checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from trialbox.assets import CHECKOUT

UV = shutil.which("uv", path=CHECKOUT / ".tools/bin") or shutil.which("uv")
SHIPPED = ("adapters", "datasets", "images", "runner")
pytestmark = pytest.mark.skipif(not UV, reason="needs uv, which `make test` installs")


def call(*argv, cwd=None):
    done = subprocess.run(list(map(str, argv)), cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A repository of the checkout as it is now."""
    folder = tmp_path / "source"
    for name in call("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    for words in ("init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm copy"):
        call("git", *words.split(), cwd=folder)
    return folder


def demo_from(requirement, source, backend):
    call(UV, "venv", "--python", sys.executable, "venv")
    call(UV, "pip", "install", "--python", "venv", "--constraint", source / "requirements.lock", requirement)
    shutil.rmtree(source)
    table = call("venv/bin/trialbox", "demo", "--backend", backend, "--jobs", 2)
    assert [line.split()[2] for line in table.splitlines()[2:6]] == ["6/6", "6/6", "0/6", "0/6"]


def test_from_a_wheel(source, any_backend):
    call(UV, "build", "--wheel", "--out-dir", "dist", source)
    [wheel] = Path("dist").glob("*.whl")
    tracked = call("git", "ls-files", *SHIPPED, cwd=source).splitlines()
    expected = {
        name.removeprefix("runner/") if name.startswith("runner/") else f"trialbox/_data/{name}" for name in tracked
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == expected
    demo_from(wheel, source, any_backend)
    for kind in ("task", "adapter"):
        call("venv/bin/trialbox", "new", kind, kind)
    call("venv/bin/trialbox", "run", "task", "--agent", "adapter", "--backend", any_backend, "--fail-under", 1)


@pytest.mark.proof
def test_from_a_git_url(source, any_backend):
    demo_from(f"git+{source.as_uri()}", source, any_backend)
