"""Installs pins on the host, once, into folders that sandboxes bind read-only."""

import os
import platform
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from trialbox import assets
from trialbox.core import layout
from trialbox.core.environment import Install
from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.once import Once
from trialbox.core.sandbox import Say
from trialbox.core.tree import Tree, tree_digest
from trialbox.sandbox import contents
from trialbox.sandbox.tools import run_tool


class HostCache:
    def __init__(self, folder: Path, python: str) -> None:
        self._folder, self._python = folder, python
        self._made: Once[Path] = Once()

    def _entry(self, kind: str, key: object, fill: Callable[[Path], None]) -> Path:
        folder = self._folder / f"{kind}-{digest_of(key, platform.machine())}"
        return self._made.get(folder, lambda: folder if folder.exists() else _make(folder, fill))

    def files(self, kind: str, tree: Tree) -> Path:
        return self._entry(kind, tree_digest(tree), lambda folder: _write(tree, folder))

    def keeper(self, say: Say) -> Path:
        def fill(folder: Path) -> None:
            _write(contents.keeper_tree(), folder)
            run_tool([self._python, "-I", "-m", "compileall", "-q", "-d", layout.KEEPER, folder], "the keeper", say)

        return self._entry("keeper", (tree_digest(contents.keeper_tree()), self._python), fill)

    def python(self, packages: Sequence[str], say: Say) -> Path:
        script, what = assets.IMAGES / "base" / "python.sh", " ".join(("Python with pytest", *packages))

        def fill(folder: Path) -> None:
            say(f"{what}: setting up")
            _write(contents.python_tree(), folder / "source")
            run_tool(["sh", script, self._python, folder / "source", folder], what, say)
            if packages:
                pip = [sys.executable, "-I", "-m", "pip", "--python", str(folder / "bin/python")]
                run_tool([*pip, "install", *packages], what, say)
            for program in (folder / "bin").iterdir():
                if not program.is_symlink() and program.is_file() and (text := program.read_bytes()).startswith(b"#!"):
                    program.write_bytes(text.replace(bytes(folder), layout.PYTHON.encode()))

        key = self._python, contents.pytest_versions(), script.read_text(), sorted(packages)
        return self._entry("python", key, fill)

    def agent(self, name: str, install: Install, say: Say) -> Path:
        packages = install.packages(platform.machine())
        missing = {
            program: package
            for program, package in install.needs.items()
            if not shutil.which(program, path=contents.SYSTEM_PATH)
        }

        def fill(folder: Path) -> None:
            say(f"{name}: installing {' '.join(packages)}")
            if packages:
                run_tool(["sh", assets.IMAGES / "packages" / "npm.sh", folder, *packages], name, say, cwd=folder)
            for program, package in missing.items():
                _from_debian(name, program, package, folder, say)

        return self._entry("agent", (packages, missing), fill)


def _make(folder: Path, fill: Callable[[Path], None]) -> Path:
    """The folder appears whole or not at all, and the sandbox's uid can read it whatever the umask is."""
    from filelock import FileLock

    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            run_tool(["chmod", "-R", "a+rX", partial], folder.name, lambda _: None)
            partial.rename(folder)
    return folder


def _write(tree: Tree, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, entry in sorted(tree.items()):
        path = folder / name
        if entry.kind == "dir":
            path.mkdir()
        elif entry.kind == "link":
            path.symlink_to(entry.identity)
        else:
            with path.open("wb") as file:
                file.writelines(entry.chunks())
            path.chmod(0o755 if entry.executable else 0o644)


def _from_debian(agent: str, program: str, package: str, folder: Path, say: Say) -> None:
    """Unpack one program from the host's own distribution, which needs no root and installs nothing."""
    work = folder / "debian"
    work.mkdir()
    try:
        run_tool(["sh", "-ec", 'apt-get download "$1"; dpkg-deb -x ./*.deb .', "sh", package], agent, say, cwd=work)
        (folder / "bin").mkdir(exist_ok=True)
        os.rename(work / "usr/bin" / program, folder / "bin" / program)
    except (InputError, FileNotFoundError):
        raise InputError(f"{agent} needs the program {program}. Install your system's {package} package.") from None
    shutil.rmtree(work)
