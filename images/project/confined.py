"""What the scripts beside it share. Each is called with FOLDER, whose app/ it installs from, and RUNTIME.

They run code of a stranger's choosing, so they are only ever started in a container or under bubblewrap.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

folder, runtime, host = Path(sys.argv[1]), Path(sys.argv[2]), Path(__file__).parent / "host"
app, python = folder / "app", folder / "venv/bin/python"
pip = (python, "-m", "pip", "install", "--prefer-binary", "--no-cache-dir", "--disable-pip-version-check")

os.environ |= dict.fromkeys(("NODE_EXTRA_CA_CERTS", "PIP_CERT", "SSL_CERT_FILE", "GIT_SSL_CAINFO"), f"{host}/ca.crt")
os.environ |= {"PIP_CONFIG_FILE": f"{host}/pip.conf", "npm_config_userconfig": f"{host}/npmrc", "HOME": "/tmp"}
os.environ |= {"PATH": f"{python.parent}:{runtime}/bin:{os.environ['PATH']}", "npm_config_nodedir": str(runtime)}
if (host / "proxies.json").exists():
    os.environ |= json.loads((host / "proxies.json").read_text())


def run(*argv: str | Path) -> None:
    if code := subprocess.call(argv, cwd=app):
        sys.exit(code)


def make_venv() -> None:
    run(runtime / "bin/python", "-I", "-m", "venv", "--system-site-packages", "--without-pip", folder / "venv")


def lacks(module: str) -> bool:
    question = "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"
    return bool(subprocess.call([python, "-I", "-c", question, module]))


def refuse_passwords() -> None:
    """An install script can read the host's registry settings, and some tools write them down."""
    settings = b"\n".join(path.read_bytes() for path in host.iterdir() if path.name != "ca.crt")
    settings += "\n".join(value for name, value in os.environ.items() if name.endswith("_proxy")).encode()
    found = re.findall(rb"""://([^\s/@]+@)|:_(?:authToken|auth|password) *= *["']?([^\s"']{8,})""", settings)
    secrets = {in_address or token for in_address, token in found}
    for path in folder.rglob("*") if secrets else ():
        if not path.is_symlink() and path.is_file() and any(map(path.read_bytes().__contains__, secrets)):
            if path.name != "config.gypi":
                sys.exit(f"the install wrote a registry's password into {path}. Use a registry that needs none.")
            path.unlink()
