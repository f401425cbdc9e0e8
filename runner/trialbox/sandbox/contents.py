"""The files that every backend puts into a sandbox's root."""

import os
from collections.abc import Iterator
from functools import cache
from importlib.metadata import Distribution, distribution
from pathlib import Path

from trialbox.core import layout
from trialbox.core.agent import Agent
from trialbox.core.limits import MB
from trialbox.core.sandbox import SandboxSpec
from trialbox.core.tree import FOLDER, Tree, file_of, overlay, read_entry, read_tree, under
from trialbox.core.zips import read_zip

UID = 1000
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
DEFAULT_ENV = {"PATH": f"{layout.PYTHON}/bin:{SYSTEM_PATH}", "SHELL": "/bin/bash"}
TOOLS_PATH = f"{layout.PYTHON}/bin:{layout.NODE_MODULES}/.bin:{layout.TOOLS}/runtime/bin:{SYSTEM_PATH}"
OF_ROOT = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "NET_BIND_SERVICE", "SETGID", "SETUID", "SYS_CHROOT")
"""The capabilities of a writable system. Without SYS_PTRACE, even its root cannot reach the keeper."""

ETC = {
    "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "passwd": f"root:x:0:0::/root:/bin/sh\nagent:x:{UID}:{UID}::{layout.HOME}:/bin/bash\n",
    "apt.conf": 'APT::Sandbox::User "root";\n',
    "group": f"root:x:0:\nagent:x:{UID}:\n",
}


def writable(spec: SandboxSpec) -> dict[str, int]:
    """The folders that live in memory, with their sizes in MB. In a sealed sandbox, no other is writable."""
    root, limits = spec.root, spec.limits
    if root.users:
        return {"/dev/shm": limits.scratch_mb}
    scratch = dict.fromkeys((layout.TMP, layout.HOME, "/dev/shm"), limits.scratch_mb)
    return scratch | dict.fromkeys((*root.scratch, root.workspace), limits.workspace_mb)


def keeper_arguments(spec: SandboxSpec, process_cap: int = 0, has_one_uid: bool = False) -> list[str]:
    """What follows the name of a Python. With no cap, the backend sets one. A system with one uid is in memory."""
    start = f"import sys; sys.path.append('{layout.KEEPER}'); from keeper.main import main; main()"
    kind = "sealed" if not spec.root.users else "one-uid" if has_one_uid else "system"
    limits = map(str, (process_cap, spec.limits.processes, spec.limits.memory_mb * MB))
    return ["-I", "-S", "-c", start, *limits, kind, *writable(spec), *["/"] * (kind == "one-uid")]


def relocated_python() -> list[str]:
    """The keeper's own Python, which images/keeper/relocate.sh makes. It needs nothing from the root it runs in."""
    return [f"{layout.KEEPER}/loader", "--library-path", f"{layout.KEEPER}/lib", f"{layout.KEEPER}/bin/python3"]


@cache
def keeper_tree() -> Tree:
    code = under("keeper", read_tree(Path(__file__).with_name("keeper")))
    return overlay(code, {f"etc/{name}": file_of(text.encode()) for name, text in ETC.items()})


def adapter_tree(agent: Agent) -> Tree:
    if agent.folder.is_file():
        whole = read_zip(agent.folder)
        return {path: whole[agent.root + path] for path in agent.files}
    return {path: read_entry(str(agent.folder / path)) for path in agent.files}


def project_tree(agent: Agent) -> Tree:
    """For images/project/dependencies.py."""
    tree, needed = adapter_tree(agent), agent.project.files if agent.project else ()
    return {"app": FOLDER} | {f"app/{path}": tree[path] for path in needed}


@cache
def pytest_versions() -> dict[str, str]:
    return {package.name.lower(): package.version for package in _with_requirements("pytest")}


def python_tree() -> Tree:
    """The runner's own pytest, all pure Python, for images/base/make_python.py. This is why no download is needed."""
    files = {
        file.as_posix(): read_entry(os.path.realpath(str(file.locate())))
        for package in _with_requirements("pytest")
        for file in package.files or ()
        if file.parts[0] != ".." and file.suffix != ".pyc"
    }
    return overlay(files)


def _with_requirements(name: str) -> Iterator[Distribution]:
    from packaging.requirements import Requirement

    package = distribution(name)
    yield package
    for requirement in map(Requirement, package.requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield from _with_requirements(requirement.name)
