"""The contract suite and the demo, as another user, on a remote engine, on Podman and under Wine."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import docker as sdk
import pytest

from support import engines, files
from support.command import TRIALBOX, lines, trialbox
from trialbox.assets import CHECKOUT
from trialbox.settings import Settings

USER = 54321
CONTRACT = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short", "-rfE"]


def needs(*programs):
    if os.geteuid() or not all(map(shutil.which, programs)):
        pytest.skip(f"needs root and {', '.join(programs)}")


def succeeds(argv, env=(), cwd=None):
    env = {name: value for name, value in (os.environ | dict(env)).items() if value is not None}
    done = subprocess.run(list(map(str, argv)), input="", capture_output=True, text=True, env=env, cwd=cwd, check=False)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-3000:]
    return done.stdout


def passes_of(table):
    return [line.split()[2] for line in table.splitlines()[2:6]]


@pytest.fixture
def engine_socket(docker):
    if not os.environ.get("DOCKER_HOST", "").startswith("unix://"):
        pytest.skip("needs DOCKER_HOST to name a socket")
    return os.environ["DOCKER_HOST"].removeprefix("unix://")


@pytest.fixture
def as_user(bwrap):
    """A command prefix. The user's home is in memory, where no engine could mount it from."""
    needs("setpriv")
    shown = [CHECKOUT, Path(sys.prefix), Path(sys.base_prefix)]

    def prefix(*more):
        binds = [word for path in (*shown, *more) for word in ("--ro-bind", path, path)]
        opened = [word for path in (*shown, *more) for up in reversed(path.parents) for word in ("--dir", up)]
        shut = {up for path in shown for up in path.parents if not up.stat().st_mode & 0o001}
        view = ["bwrap", "--dev-bind", "/", "/", "--perms", "1777", "--tmpfs", "/tmp"]
        view += [word for folder in sorted(shut) for word in ("--tmpfs", folder)]
        drop = ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
        return [*view, *opened, *binds, "--chdir", "/tmp", *drop, "env", "-u", "XDG_CACHE_HOME", "HOME=/tmp/home"]

    readable = [*prefix(), sys.executable, "-c", f"import trialbox.settings; open({__file__!r})"]
    if subprocess.run(readable, check=False).returncode:
        pytest.skip("another user may not read this checkout or its Python")
    return prefix


def demo_then_delete(backend):
    return ["sh", "-ec", '"$@"; rm -r results home', "sh", *TRIALBOX, "demo", "--jobs", "2", "--backend", backend]


def test_bubblewrap_as_an_ordinary_user(as_user):
    env = {"REQUIRED_BACKENDS": "bwrap", "DOCKER_CONFIG": None}
    succeeds([*as_user(), sys.executable, *CONTRACT, CHECKOUT / "tests/contract", "-k", "bwrap"], env)
    assert passes_of(succeeds([*as_user(), *demo_then_delete("bwrap")], env)) == ["6/6", "6/6", "0/6", "0/6"]


@pytest.mark.proof
def test_a_bundle_as_a_user_whom_the_system_does_not_list(as_user, tmp_path):
    trialbox("bundle", "create", files.task(), "--agent", "oracle", "--backend", "bwrap", "--out", "lab.bundle")
    (bundle := tmp_path / "lab.bundle").chmod(0o644)
    steps = '"$1" "$2"; PATH=~/.local/bin:$PATH; trialbox bundle load "$2"; trialbox run calc --agent oracle'
    env = {"TRIALBOX_BACKEND": "bwrap", "XDG_DATA_HOME": None}
    assert " 1/1 " in succeeds([*as_user(bundle), "sh", "-ec", steps, "sh", sys.executable, bundle], env)


@pytest.mark.proof
def test_a_remote_engine_as_an_ordinary_user(as_user, engine_socket, tmp_path):
    trialbox("prepare", "smoke", "--backend", "docker")
    with engines.over_tls(engine_socket, tmp_path / "tls") as remote:
        prefix, env = as_user(tmp_path / "tls"), remote | {"REQUIRED_BACKENDS": "docker", "DOCKER_CONFIG": None}
        succeeds([*prefix, sys.executable, *CONTRACT, CHECKOUT / "tests/contract", "-k", "docker"], env)
        assert passes_of(succeeds([*prefix, *demo_then_delete("docker")], env)) == ["6/6", "6/6", "0/6", "0/6"]


def test_a_docker_context(engine_socket, tmp_path):
    if not shutil.which("docker"):
        pytest.skip("needs the docker command")
    with engines.over_tls(engine_socket, tls := tmp_path / "tls") as remote:
        env = {"DOCKER_CONFIG": str(tmp_path / "config"), "DOCKER_HOST": None}
        endpoint = f"host={remote['DOCKER_HOST']},ca={tls}/ca.pem,cert={tls}/cert.pem,key={tls}/key.pem"
        succeeds(["docker", "context", "create", "lab", "--docker", endpoint], env)
        succeeds(["docker", "context", "use", "lab"], env)
        succeeds([*TRIALBOX, "run", files.task(), "--agent", "oracle", "--backend", "docker", "--out", "run"], env)
    assert lines()[0]["passed"]


@pytest.mark.proof
def test_podman(docker):
    needs("podman", "runc")
    with engines.podman(Settings().cache_dir.with_name("trialbox-podman")) as env:
        theirs = sdk.DockerClient(env["DOCKER_HOST"], timeout=600)
        theirs.images.load(b"".join(sdk.from_env().images.get(Settings().debian_image).save(named=True)))
        succeeds(
            [sys.executable, *CONTRACT, CHECKOUT / "tests/contract", "-k", "docker"],
            env | {"REQUIRED_BACKENDS": "docker"},
        )
        table = succeeds(
            [*TRIALBOX, "demo", "--backend", "docker", "--jobs", 2, "--agent", "codex", "--agent", "oracle"], env
        )
        assert [line.split()[2] for line in table.splitlines()[2:4]] == ["6/6", "6/6"]
        next(image for image in theirs.images.list() if "trialbox/base" in str(image.tags)).tag("lab", "1")
        task = files.task(changes={"task.toml": '[environment]\nimage = "lab:1"\n' + files.TASK})
        trialbox("run", task, "--agent", "oracle", "--backend", "docker", "--fail-under", 1, env=env)
        assert theirs.containers.list(all=True) == []
        assert "images from Docker" in trialbox("clean", "--backend", "docker", env=env).stdout
        names = {tag.rpartition("/")[2] for image in theirs.images.list() for tag in image.tags}
        assert (names, theirs.volumes.list()) == ({"debian:trixie-slim", "lab:1"}, [])
        theirs.images.remove("lab:1")


@pytest.fixture(scope="module")
def wine():
    """Runs conda-forge's Windows Python, with the locked packages for Windows and this checkout's trialbox.

    It is 3.11, because later ones ask WMI about the processor, which crashes Wine 8.
    """
    needs("wine", "micromamba", "x86_64-w64-mingw32-ld")
    folder, uv = Settings().cache_dir.with_name("trialbox-wine"), CHECKOUT / ".tools/bin/uv"
    python, site = folder / "python", folder / "python/Lib/site-packages"
    env = {"WINEPREFIX": str(folder / "prefix"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    env |= {"WINEPATH": f"Z:{python};Z:{python}/Library/bin", "PYTHONUTF8": "1", "REQUIRED_BACKENDS": "job"}
    if not python.exists():
        create = [
            "micromamba",
            "create",
            "-y",
            "-p",
            python,
            "-c",
            "conda-forge",
            "--platform",
            "win-64",
            "python=3.11",
        ]
        succeeds(create, {"CONDA_OVERRIDE_WIN": "10"})
        succeeds(["wine", "wineboot", "-i"], env)
        succeeds(["wine", "winecfg", "-v", "win10"], env)
    # Wine 8 lacks the library from which Rust, and so pydantic, takes random bytes. This one forwards to an older call.
    files.write(folder, {"random.def": "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n"})
    succeeds(["x86_64-w64-mingw32-ld", "--shared", "-e0", "-o", python / "bcryptprimitives.dll", folder / "random.def"])
    install = [uv, "pip", "install", "--target", site, "--python-platform", "windows", "--python-version", "3.11"]
    succeeds([*install, "-r", CHECKOUT / "requirements.lock"])
    succeeds([*install, "--no-deps", "--reinstall", CHECKOUT])
    yield lambda *argv, **more: succeeds(["wine", python / "python.exe", *argv], env | more)
    subprocess.run(["wineserver", "--kill"], env=os.environ | env, check=False)


@pytest.mark.proof
def test_job_objects_under_wine(wine):
    print(wine(*CONTRACT, "-p", "no:hypothesispytest", f"Z:{CHECKOUT}/tests/contract", "-k", "job"))
    table = wine("-m", "trialbox", "demo", "--backend", "job", "--agent", "oracle", "--agent", "nop", "--out", "run")
    assert [line.split()[2] for line in table.splitlines()[2:4]] == ["6/6", "0/6"] and "was not sealed" in table
    isolation = json.loads(Path("run/run_meta.json").read_text())["isolation"]
    assert isolation["enforced"] == ["process tree", "time", "disk"]


@pytest.mark.proof
def test_the_docker_backend_under_wine(wine, engine_socket):
    with tempfile.TemporaryDirectory() as folder, engines.over_tls(engine_socket, Path(folder, "tls")) as remote:
        table = wine("-m", "trialbox", "demo", "--jobs", "2", **remote)
    assert passes_of(table) == ["6/6", "6/6", "0/6", "0/6"] and "Sandbox: docker" in table
