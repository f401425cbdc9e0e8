"""Installs pins on the host, once, into folders that sandboxes may only read."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from trialbox import assets
from trialbox.core import layout
from trialbox.core.agent import Agent
from trialbox.core.environment import Packages
from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.once import Once
from trialbox.core.placeholders import machine_name
from trialbox.core.sandbox import Say
from trialbox.core.task import Task
from trialbox.core.tree import read_tree, tree_digest, write_tree
from trialbox.sandbox import contents, web
from trialbox.sandbox.host.folders import remove_tree
from trialbox.sandbox.tools import run_tool
from trialbox.settings import Settings

SCRIPTS = "Scripts" if os.name == "nt" else "bin"


class HostCache:
    def __init__(self, settings: Settings, system_path: str, mounts: bool) -> None:
        """A backend that mounts shows each folder at its place in an image, and the others where it lies."""
        self._folder, self._conda_mirror = settings.cache_dir.resolve() / "host", settings.conda_mirror or ""
        self._system_path, self._mounts = system_path, mounts
        self._made: Once[Path] = Once()

    def entry(self, kind: str, key: object, fill: Callable[[Path], None], keep_modes: bool = False) -> Path:
        folder = self._folder / f"{kind}-{digest_of(key, machine_name())}"
        return self._made.get(folder, lambda: _make(folder, fill, keep_modes))

    def python(self, python: str, packages: Sequence[str], say: Say) -> Path:
        seen_as = layout.PYTHON if self._mounts else None
        script, what = assets.IMAGES / "base" / "make_python.py", " ".join(("Python with pytest", *packages))

        def fill(folder: Path) -> None:
            say(f"{what}: setting up")
            write_tree(contents.python_tree(), folder / "source")
            run_tool([python, "-I", script, folder / "source", folder, seen_as or folder], what, say)
            if packages:
                run_tool([sys.executable, "-I", "-m", "pip", "--python", folder, "install", *packages], what, say)
            for program in (folder / SCRIPTS).iterdir() if seen_as else ():
                if not program.is_symlink() and program.is_file() and (text := program.read_bytes()).startswith(b"#!"):
                    program.write_bytes(text.replace(bytes(folder), os.fsencode(seen_as or "")))

        key = python, seen_as or str(self._folder), contents.pytest_versions(), script.read_text(), sorted(packages)
        return self.entry("python", key, fill)

    def tools(self, task: Task | None, say: Say) -> dict[str, Path]:
        """A task's conda and npm packages. Here and below, folders come by the places that they have in an image."""
        if not task or not task.environment.tools:
            return {}
        folder = self._packages(f"task {task.ref.id}", task.environment.tools, layout.TOOLS, {}, say)
        return {layout.TOOLS: folder, layout.NODE_MODULES: folder / "node_modules"}

    def web(self, packages: Sequence[str], say: Say) -> dict[str, Path]:
        """A task's own packages are added to a copy of the starter's, so nothing is compiled twice."""
        runtime, source = self._packages("web", web.RUNTIME, layout.WEB, {}, say), assets.IMAGES / "web"

        def fill(folder: Path, more: Sequence[str] = ()) -> None:
            if more:
                shutil.copytree(starter, folder, symlinks=True, dirs_exist_ok=True)
            run_tool([runtime / "runtime/bin/node", source / "stock.cjs", runtime, folder, *more], "npm cache", say)

        stock = starter = self.entry("stock", (runtime.name, tree_digest(read_tree(source))), fill)
        if packages:
            stock = self.entry("stock", (starter.name, packages), lambda folder: fill(folder, packages))
        return {layout.WEB: runtime, layout.STOCK: stock}

    def agent(
        self,
        agent: Agent | None,
        servers: Packages | None,
        say: Say,
        ready: Mapping[str, Path] | None = None,
        sees_host: bool = True,
    ) -> dict[str, Path]:
        """Its adapter, its program and its MCP servers, with the folders that are ready."""
        folders = dict(ready or {})
        if servers and layout.SERVERS not in folders:
            folders[layout.SERVERS] = self._packages("MCP servers", servers, layout.SERVERS, {}, say)
        if not agent:
            return folders
        install = agent.manifest.install
        if install.dockerfile and layout.AGENT not in folders:
            raise InputError(
                f"agent {agent.name!r} is built from its {install.dockerfile}, which needs --backend docker. To run it "
                'here, list its packages under [install], with dockerfile = "".'
            )
        if agent.project and not self._mounts:
            raise InputError(f"agent {agent.name!r} has dependencies of its own, which need --backend docker or bwrap.")
        if agent.files:
            tree = contents.adapter_tree(agent)
            folders[layout.ADAPTER] = self.entry("adapter", tree_digest(tree), lambda folder: write_tree(tree, folder))
        if (install or (install.needs and sees_host)) and layout.AGENT not in folders:
            folders[layout.AGENT] = self._packages(agent.name, install, layout.AGENT, install.needs, say)
        return folders

    def _packages(self, owner: str, packages: Packages, place: str, needs: Mapping[str, str], say: Say) -> Path:
        if os.name == "nt":
            raise InputError(f"{owner}: conda and npm packages are not installed on Windows. Use --backend docker.")
        script, listing = assets.IMAGES / "packages" / "install.py", packages.as_json(machine_name())
        missing = {name: package for name, package in needs.items() if not shutil.which(name, path=self._system_path)}

        def fill(folder: Path) -> None:
            say(f"{owner}: installing its packages")
            arguments = [folder, place if self._mounts else folder, listing, self._conda_mirror]
            run_tool([sys.executable, "-I", script, *arguments], owner, say, cwd=folder)
            for program, package in missing.items():
                _from_debian(owner, program, package, folder, say)

        return self.entry(
            "packages", (listing, missing, script.read_text(), place if self._mounts else str(self._folder)), fill
        )

    def clear(self) -> str:
        """Only entries of our own making, since the setting may name a folder that holds other things too."""
        folders = list(self._folder.glob(f"*-{'[0-9a-f]' * 20}"))
        for folder in folders:
            for suffix in (".done", ".lock"):
                folder.with_suffix(suffix).unlink(missing_ok=True)
            remove_tree(folder)
        return f"Removed {len(folders)} prepared folders from {self._folder}." if folders else ""


def _make(folder: Path, fill: Callable[[Path], None], keep_modes: bool) -> Path:
    """It counts only once it is marked as done. A sandbox's uid can read it whatever the umask is."""
    done = folder.with_suffix(".done")
    if not (done.exists() and folder.exists()):
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not (done.exists() and folder.exists()):
                done.unlink(missing_ok=True)
                remove_tree(folder)
                folder.mkdir()
                fill(folder)
                if os.name == "posix":
                    run_tool(["chmod", *["-R"] * (not keep_modes), "a+rX", folder], folder.name, lambda _: None)
                done.touch()
    return folder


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
    remove_tree(work)
