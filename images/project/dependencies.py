"""dependencies.py FOLDER BORROWED: installs what the adapter in FOLDER/app lists, with the platform's own commands.

This runs code of the adapter's choosing, so it is only ever started in a container or under bubblewrap. BORROWED, as
JSON, has the modules that the platform would have had already, each with its package.
"""

import json
import os
import subprocess
import sys
from pathlib import Path


def run(*argv: str | Path) -> None:
    if code := subprocess.call(argv, cwd=folder / "app"):
        sys.exit(code)


def lacks(module: str) -> bool:
    question = "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"
    return bool(subprocess.call([python, "-I", "-c", question, module]))


folder, runtime, host = Path(sys.argv[1]), Path(sys.prefix), Path(__file__).parent / "host"
python = folder / "venv/bin/python"
os.environ |= dict.fromkeys(("NODE_EXTRA_CA_CERTS", "PIP_CERT", "SSL_CERT_FILE", "GIT_SSL_CAINFO"), f"{host}/ca.crt")
os.environ |= {"PIP_CONFIG_FILE": f"{host}/pip.conf", "npm_config_userconfig": f"{host}/npmrc", "HOME": "/tmp"}
os.environ |= {"PATH": f"{python.parent}:{runtime}/bin:{os.environ['PATH']}", "npm_config_nodedir": str(runtime)}
if (host / "proxies.json").exists():
    os.environ |= json.loads((host / "proxies.json").read_text())
pip = (python, "-m", "pip", "install", "--prefer-binary", "--no-cache-dir", "--disable-pip-version-check")
run(sys.executable, "-I", "-m", "venv", "--system-site-packages", "--without-pip", folder / "venv")
if (folder / "app/requirements.txt").exists():
    run(*pip, "-r", "requirements.txt")
borrowed = {module: package for module, package in json.loads(sys.argv[2]).items() if lacks(module)}
if borrowed:
    run(*pip, *borrowed.values())
(folder / "borrowed.json").unlink(missing_ok=True)
(folder / "borrowed.json").write_text(json.dumps(borrowed))
if (folder / "app/package.json").exists():
    run("npm", "install", "--no-audit", "--no-fund", "--omit-lockfile-registry-resolved")
    # The registry's address may hold a password.
    (folder / "app/node_modules/.package-lock.json").unlink(missing_ok=True)
