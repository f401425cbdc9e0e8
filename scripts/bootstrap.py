"""Sets up a checkout on a machine that has only Python: uv, the locked environment in .venv, and a sandbox.

bootstrap.py tools | demo | test | lock
"""

import glob
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV, TOOLS, LOCK = ROOT / ".venv", ROOT / ".tools", ROOT / "requirements.lock"
RUNTIME_LOCK = ROOT / "runner/trialbox/bundle/requirements.lock"
UV = "uv==0.14.0"
INSTALLERS = {
    "apt-get": [["update", "-qq"], ["install", "-y", "-qq", "--no-install-recommends"]],
    "dnf": [["install", "-y"]],
    "zypper": [["install", "-y"]],
    "pacman": [["-S", "--needed", "--noconfirm"]],
}


def run(*argv: object) -> None:
    words = list(map(str, argv))
    if subprocess.run(words, cwd=ROOT, check=False).returncode:
        sys.exit(f"This failed: {shlex.join(words)}")


def install(packages: list[str], why: str) -> None:
    manager = next(filter(shutil.which, INSTALLERS), None)
    if not manager:
        sys.exit(f"Install {' and '.join(packages)} {why}, then try again.")
    commands = [["sudo"] * bool(os.geteuid()) + [manager, *words] for words in INSTALLERS[manager]]
    commands[-1] += packages
    print(f"Will install {' and '.join(packages)} {why}:", *map(shlex.join, commands), sep="\n  ", flush=True)
    if os.geteuid() and not (sys.stdin.isatty() and input("Go ahead? [y/N] ").strip().lower() in ("y", "yes")):
        sys.exit("Nothing was installed. Run that yourself, then try again.")
    for command in commands:
        run(*command)


def uv() -> Path:
    """A private, pinned copy. It does not read pip's settings, so it is told of pip's index."""
    program, pip = TOOLS / "bin" / "uv", (str(TOOLS / "bin" / "python"), "-m", "pip")
    if not program.exists():
        if not importlib.util.find_spec("ensurepip"):
            install(["python3-venv"], "so that Python can make environments")
        print(f"Installing {UV} into {TOOLS.name}/", flush=True)
        run(sys.executable, "-m", "venv", "--clear", TOOLS)
        run(*pip, "install", "--quiet", "--disable-pip-version-check", UV)
    configured = subprocess.run(
        [*pip, "config", "get", "global.index-url"], capture_output=True, text=True, check=False
    )
    if index := os.environ.get("PIP_INDEX_URL") or configured.stdout.strip():
        os.environ.setdefault("UV_DEFAULT_INDEX", index)
    return program


def environment() -> None:
    stamp = VENV / "installed"
    wanted = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted and (VENV / "bin" / "python").exists():
        return
    program = uv()
    print(f"Installing the locked packages into {VENV.name}/", flush=True)
    run(program, "venv", "--quiet", "--allow-existing", "--python", sys.executable, VENV)
    run(program, "pip", "sync", "--quiet", "--python", VENV, "--compile-bytecode", "--require-hashes", LOCK)
    run(program, "pip", "install", "--quiet", "--python", VENV, "--no-deps", "--editable", ROOT)
    stamp.write_text(wanted)


def sandbox(for_tests: bool) -> None:
    ping = [str(VENV / "bin" / "python"), "-c", "import docker; docker.from_env(timeout=10).ping()"]
    if not subprocess.run(ping, capture_output=True, check=False).returncode:
        return
    if sys.platform != "linux":
        sys.exit("No Docker engine answers, and bubblewrap runs on Linux only. Start Docker, then try again.")
    missing = {
        "bubblewrap": not shutil.which("bwrap"),
        "python3": not glob.glob("/usr/bin/python3.1[1-9]") + glob.glob("/usr/local/bin/python3.1[1-9]"),
        "npm": for_tests and not shutil.which("npm"),
    }
    if packages := [name for name, is_missing in missing.items() if is_missing]:
        install(packages, "for the sandbox, since no Docker engine answers")


def main(purpose: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("trialbox needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.11")
    if purpose == "lock":
        options = "--quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate"
        solve = (uv(), "pip", "compile", "pyproject.toml", *options.split())
        run(*solve, "--group", "dev", "--output-file", LOCK)
        run(*solve, "--extra", "cluster", "--extra", "swebench", "--constraint", LOCK, "--output-file", RUNTIME_LOCK)
        return
    environment()
    if purpose != "tools":
        sandbox(for_tests=purpose == "test")


if __name__ == "__main__":
    main(sys.argv[1])
