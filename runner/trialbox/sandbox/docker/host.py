"""The host's proxy, package mirrors and certificates, in the form that builds take them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

from trialbox.core.documents import read_text
from trialbox.core.tree import Tree, file_of, overlay
from trialbox.sandbox.certificates import trusted_certificates

_NPM_KEY = re.compile(r"\s*(registry\s*=|@[^:]+:registry\s*=|strict-ssl\s*=|//)")
_PIP_KEY = re.compile(r"(:env:|global|install)\.(index-url|extra-index-url|trusted-host)='(.*)'")


def _output(*argv: str) -> str:
    return subprocess.run(argv, capture_output=True, text=True, check=False).stdout if shutil.which(argv[0]) else ""


def proxies() -> dict[str, str]:
    """Docker keeps these build arguments out of an image and its history."""
    found = {f"{scheme}_proxy": url for scheme, url in getproxies().items() if scheme in ("http", "https", "no")}
    return found | {name.upper(): url for name, url in found.items()}


def debian_mirror(label: str = "Debian") -> str:
    """The one that the host's apt uses, if the host is Debian. One that takes a password is not used."""
    listing = _output("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", f"Label: {label}")
    return next((url.rstrip("/") for url in listing.split() if url.startswith("http") and "@" not in url), "")


def certificates() -> Tree:
    """Public, so every build may have them."""
    return overlay({"host/ca.crt": file_of(trusted_certificates())})


def mirrors() -> Tree:
    """These may hold passwords, so they go only into stages that no sandbox runs."""
    return overlay({"host/npmrc": file_of(_npmrc().encode()), "host/pip.conf": file_of(_pip_conf().encode())})


def _npmrc() -> str:
    env = {name.lower(): value for name, value in os.environ.items()}
    path = Path(env.get("npm_config_userconfig") or Path.home() / ".npmrc")
    lines = list(filter(_NPM_KEY.match, read_text(path).splitlines())) if path.is_file() else []
    if registry := env.get("npm_config_registry"):
        lines.append(f"registry={registry}")
    return os.path.expandvars("\n".join(lines))


def _pip_conf() -> str:
    found = _PIP_KEY.findall(_output(sys.executable, "-m", "pip", "config", "list"))
    values = {}
    for _, key, value in sorted(found, key=lambda item: ("global", "install", ":env:").index(item[0])):
        values[key] = " ".join(word for word in value.replace("\\n", " ").split() if not word.startswith("file:"))
    return "[global]\n" + "".join(f"{key} = {value}\n" for key, value in values.items() if value)


def on_loopback(*texts: str) -> bool:
    """Whether any address in the texts is one that a build can reach only through the host's network."""
    hosts = {urlsplit(url).hostname or "" for text in texts for url in re.findall(r"https?://\S+", text)}
    return any(host in ("localhost", "::1") or host.startswith("127.") for host in hosts)
