"""The host's own Debian packages, as the files of an image. They are a part of what its sandboxes see anyway."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from trialbox.core.errors import InputError

DEFAULT = ("bash", "ca-certificates", "git", "procps", "python3", "ripgrep")
"""Those of images/base."""
FOR_A_BROWSER = ("fonts-dejavu-core", "fonts-liberation", "tzdata")
_TOPS = ("/bin", "/sbin", "/lib", "/lib32", "/lib64")
_UNUSED = re.compile(r"/usr/share/(doc/(?!.*/copyright$)|(info|locale|man)/)")
_FIELDS = (
    "db:Status-Status",
    "binary:Package",
    "Package",
    "Version",
    "Essential",
    "Provides",
    "Depends",
    "Pre-Depends",
)


@dataclass(frozen=True)
class System:
    versions: dict[str, str]
    files: list[str]


def _query(*arguments: str) -> list[str]:
    if not shutil.which("dpkg-query"):
        raise InputError(
            "without Docker, an image is made of the host's own packages, and only Debian's kind is understood. Use "
            "Debian or Ubuntu, or --backend docker, which Podman also serves."
        )
    done = subprocess.run(["dpkg-query", *arguments], capture_output=True, errors="surrogateescape", check=False)
    return done.stdout.splitlines()


def owners_of(files: Iterable[str]) -> list[str]:
    """A package may list a library under /lib, where that is a link into /usr."""
    real = [os.path.realpath(file) for file in files]
    lines = _query("--search", *real, *(name.removeprefix("/usr") for name in real))
    return [name for line in lines if not line.startswith("diversion") for name in line.split(": ")[0].split(", ")]


def libraries_of(program: Path) -> list[str]:
    listing = subprocess.run(["ldd", program], capture_output=True, text=True, check=False).stdout
    return re.findall(r"=> (/\S+)", listing)


def system_of(wanted: Sequence[str]) -> System:
    """Those that are installed, with the essential ones and all that they need."""
    rows = [
        line.split("\t") for line in _query("--show", "--showformat", "\t".join(f"${{{f}}}" for f in _FIELDS) + "\n")
    ]
    installed = {row[1]: row for row in rows if row[0] == "installed"}
    givers = {name: row[1] for row in installed.values() for name in _names(row[5])}
    givers |= {name: row[1] for row in installed.values() for name in row[1:3]}
    pending = [*(givers[name] for name in wanted if name in givers), *(row[1] for row in rows if row[4] == "yes")]
    versions: dict[str, str] = {}
    while pending:
        if (name := pending.pop()) in installed and name not in versions:
            versions[name] = installed[name][3]
            for need in ",".join(installed[name][6:]).split(","):
                pending += [givers[choice] for choice in _names(need) if choice in givers][:1]
    return System(dict(sorted(versions.items())), _files(_query("--listfiles", *versions)))


def _names(relations: str) -> list[str]:
    return re.findall(r"(?:^|[,|])\s*([a-z0-9][a-z0-9+.-]*)", relations)


def _files(listed: Iterable[str]) -> list[str]:
    real = (os.path.join(os.path.realpath(os.path.dirname(name)), os.path.basename(name)) for name in listed)
    files = {name for name in real if name.startswith(("/usr/", *(f"{top}/" for top in _TOPS)))}
    files = {name for name in files if not _UNUSED.match(name)} | {*_TOPS, "/etc/ld.so.cache"}
    for folder in {Path(name).with_name("__pycache__") for name in files if name.endswith(".py")}:
        files.update(
            str(pyc) for pyc in folder.glob("*.pyc") if f"{folder.parent}/{pyc.name.split('.')[0]}.py" in files
        )
    for link in Path("/usr/bin").iterdir():  # Such as awk, which no package lists.
        if link.is_symlink() and (choice := os.readlink(link)).startswith("/etc/alternatives/"):
            files.update((str(link), choice) if os.path.realpath(link) in files else ())
    return sorted(name for name in files if os.path.islink(name) or os.access(name, os.R_OK))
