"""Other projects' programs, each installed once into an environment of its own."""

import subprocess
import sys

import platformdirs

from trialbox.core.frozen import digest_of


def programs_of(*packages):
    folder = platformdirs.user_cache_path("trialbox-tests") / digest_of(packages, sys.version)
    if not (folder / "done").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", *packages], check=True)
        (folder / "done").touch()
    return folder / "bin"


def harbor_accepts(paths):
    """Harbor needs Python 3.12, which the runner's own installer provides."""
    from trialbox.core.environment import Packages
    from trialbox.sandbox.host.cache import HostCache
    from trialbox.settings import Settings

    cache = HostCache(Settings(cache_dir=platformdirs.user_cache_path("trialbox-tests")), "", mounts=False)
    [folder] = cache.agent(None, Packages(pip=("harbor==0.26.0",)).with_runtimes(()), print).values()
    argv = [folder / "runtime/bin/python", "-m", "harbor.utils.trajectory_validator"]
    return [subprocess.run([*argv, path], check=False).returncode == 0 for path in paths]
