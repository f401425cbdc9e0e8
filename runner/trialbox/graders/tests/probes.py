"""Gets the files in probe/ into whichever runners a command starts, however many scripts lie between."""

import re
from functools import cache
from pathlib import Path

from trialbox.core.sandbox import Sandbox
from trialbox.core.tree import Entry, Tree, file_of

_NODE = re.compile(r"(\.[cm]?[jt]sx?|(^|/)package\.json)$")


def folder(sandbox: Sandbox) -> str:
    return f"{sandbox.places.tmp}/trialbox-grader"


@cache
def source(name: str) -> Entry:
    content = (Path(__file__).with_name("probe") / name).read_bytes().replace(b"\r\n", b"\n")
    return file_of(content, executable=name.endswith(".sh"))


def kit(sandbox: Sandbox, tree: Tree) -> tuple[Tree, dict[str, str]]:
    """The files for `folder`, and the variables that bring them in. Python's always, and others if the tree has use."""
    home, windows = folder(sandbox), sandbox.places.windows

    def before(name: str, value: str, separator: str = ";" if windows else ":") -> dict[str, str]:
        return {name: separator.join(filter(None, (value, sandbox.env.get(name))))}

    python = ("__init__.py", "record.py", "start.py", "pytest_plugin.py", "unittest_hook.py")
    files = {f"trialbox_probe/{name}": name for name in python} | {"sitecustomize.py": "sitecustomize.py"}
    env = before("PYTHONPATH", home) | {
        "PYTEST_PLUGINS": "trialbox_probe.pytest_plugin",
        "TRIALBOX_GRADER": home,  # The default environment finds it by this too, if the command sets PYTHONPATH.
        "TRIALBOX_WORKSPACE": sandbox.places.workspace,
    }
    shims = {}
    if any(map(_NODE.search, tree)):
        node = ("start", "record", "controls", "node_test", "jest_reporter", "jest_setup", "vitest_reporter")
        files |= {name: name for name in (*(f"{stem}.cjs" for stem in node), "vitest_setup.mjs")}
        option = '--require "{}/start.cjs"'.format(home.replace("\\", "/"))
        env |= before("NODE_OPTIONS", option, " ") | {"npm_config_update_notifier": "false"}
        shims["bin/node"] = "shim.sh"
    if any(path.endswith("Cargo.toml") for path in tree):
        shims |= {"bin/cargo": "shim.sh", "cargo_runner.sh": "cargo_runner.sh"}
    if any(path.endswith("_test.go") for path in tree) and not windows:
        shims["go_runner.sh"] = "go_runner.sh"
        env |= before("GOFLAGS", f"\"-exec='{home}/go_runner.sh'\"", " ")
    if shims and not windows:
        files, env = files | shims, env | before("PATH", f"{home}/bin")
    return {path: source(name) for path, name in files.items()}, env
