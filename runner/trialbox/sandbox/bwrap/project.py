"""Installs an ARC adapter's own dependencies. That runs a stranger's code, which gets a network and no host file."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from trialbox import assets
from trialbox.core import layout
from trialbox.core.agent import Agent
from trialbox.core.sandbox import Root, Say
from trialbox.core.tree import file_of, overlay, read_tree, tree_digest
from trialbox.sandbox import contents
from trialbox.sandbox.docker import host
from trialbox.sandbox.host.cache import HostCache
from trialbox.sandbox.host.folders import write_tree
from trialbox.sandbox.tools import run_tool

_FOR_A_NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs")


def with_project(root: Root, agent: Agent, cache: HostCache, bwrap: Sequence[str], say: Say) -> Root:
    """`bwrap` is the program, with the arguments that show it the system's folders."""
    assert agent.project
    files, script = contents.project_tree(agent), read_tree(assets.IMAGES / "project")
    runtimes, borrowed = root.mounts[layout.AGENT], json.dumps(agent.project.borrowed)

    def fill(folder: Path) -> None:
        say(f"{agent.name}: installing its dependencies")
        write_tree(files, folder)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            proxies = {"host/proxies.json": file_of(json.dumps(host.proxies()).encode())}
            write_tree(overlay(script, host.certificates(), host.mirrors(), proxies), Path(scratch, "build"))
            argv = [*bwrap, "--unshare-all", "--share-net", "--cap-drop", "ALL", "--die-with-parent", "--clearenv"]
            argv += [word for path in _FOR_A_NETWORK for word in ("--ro-bind-try", path, path)]
            argv += ["--setenv", "PATH", contents.SYSTEM_PATH, "--setenv", "LANG", "C.UTF-8"]
            argv += ["--proc", "/proc", "--dev", "/dev", "--bind", scratch, "/tmp", "--chdir", "/"]
            argv += ["--ro-bind", runtimes, layout.AGENT, "--bind", str(folder), layout.PROJECT, "--"]
            argv += [f"{layout.AGENT}/runtime/bin/python", "-I", "/tmp/build/dependencies.py", layout.PROJECT, borrowed]
            run_tool(["env", "-i", *argv], agent.name, say)  # bubblewrap's own process is in the sandbox's /proc.

    folder = cache.entry("project", (tree_digest(files), tree_digest(script), borrowed, Path(runtimes).name), fill)
    return root.model_copy(update={"mounts": root.mounts | {layout.PROJECT: str(folder)}})
