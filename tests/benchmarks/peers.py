"""Installs the runners that trialbox is timed against, and runs them with no network and no telemetry."""

import os
import runpy
import subprocess
from pathlib import Path

from platformdirs import user_cache_path

VERSIONS = {"harbor": "0.26.0", "inspect-ai": "0.3.299"}
_BESIDE = {"inspect-ai": {"openai": "3.77.0"}}
_BOOTSTRAP = Path(__file__).resolve().parents[2] / "scripts" / "bootstrap.py"


def install(package, program):
    """The program's path, in an environment of the package's own. Harbor needs Python 3.12 or later."""
    venv, pins = user_cache_path("trialbox-peers") / package, {package: VERSIONS[package], **_BESIDE.get(package, {})}
    found = {path.stem for path in venv.glob("lib/*/site-packages/*.dist-info")}
    if not found >= {f"{name.replace('-', '_')}-{version}" for name, version in pins.items()}:
        uv = runpy.run_path(str(_BOOTSTRAP))["uv"]()
        of_pyenv = Path(os.environ.get("PYENV_ROOT", ".")).glob("versions/3.1[2-9]*/bin/python")
        python = min(of_pyenv, default=">=3.12")
        subprocess.run([uv, "venv", "-q", "--clear", "--no-python-downloads", "-p", python, venv], check=True)
        pinned = map("==".join, pins.items())
        subprocess.run([uv, "pip", "install", "-q", "--compile-bytecode", "-p", venv, *pinned], check=True)
    return str(venv / "bin" / program)


def offline(argv, home):
    """The command in a network of its own, with none of the user's variables. That takes root."""
    kept = [f"{name}={os.environ[name]}" for name in ("PATH", "DOCKER_HOST", "DOCKER_CONFIG") if name in os.environ]
    quiet = ["HARBOR_TELEMETRY=0", "DO_NOT_TRACK=1", "LITELLM_LOCAL_MODEL_COST_MAP=True", "LANG=C.UTF-8"]
    alone = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    return [*alone, "env", "-i", f"HOME={home}", *kept, *quiet, *map(str, argv)]
