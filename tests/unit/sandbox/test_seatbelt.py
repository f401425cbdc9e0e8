"""What can be shown of Seatbelt without a Mac. The profile is read here by its own rule: the last match wins."""

import re
import secrets
import subprocess
import sys
from pathlib import Path, PurePosixPath

import pytest

from support.command import eventually, processes_with
from trialbox.core.layout import Places
from trialbox.core.sandbox import Root
from trialbox.sandbox.seatbelt.profile import sandbox_exec

HOME = "/Users/o'brien \"the (first)\\"
BOX, CACHE = f"{HOME}/Library/Caches/trialbox/sandboxes/run.1", f"{HOME}/Library/Caches/trialbox"
ROOT = Root(digest="", base=f"{HOME}/.pyenv/3.13", mounts={"/opt/python": f"{CACHE}/host/python-1"}, env={})
PRIVATE = [Path(path) for path in (f"{HOME}/tasks", "/usr/local/share/tasks", f"{ROOT.base}/lib/datasets", CACHE)]


def command(port=0):
    places = Places(f"{BOX}/workspace", f"{BOX}/home", f"{BOX}/tmp", gateway_port=port, proxy_port=0)
    return sandbox_exec(ROOT, places, PRIVATE, Path(HOME))


def rules(argv):
    parameters = dict(word.removeprefix("-D").split("=", 1) for word in argv[3:-1])
    stack = [[]]
    for token in re.findall(r'[()]|#?"[^"]*"|[^\s()]+', argv[2]):
        if token == "(":
            stack.append([])
        elif token == ")":
            form = stack.pop()
            stack[-1].append(parameters[form[1]] if form[0] == "param" else form)
        else:
            stack[-1].append(token.strip('"'))
    [forms] = stack
    return forms


def allows(operation, path):
    verdict = None
    for word, *rest in rules(command())[1:]:
        filters = [(item[0], place) for item in rest if isinstance(item, list) for place in item[1:]]
        names = [item for item in rest if isinstance(item, str)]
        applies = any(name == "default" or operation.startswith(name.rstrip("*")) for name in names)
        inside = (
            path == place or (kind == "subpath" and PurePosixPath(path).is_relative_to(place))
            for kind, place in filters
        )
        if applies and (not filters or any(inside)):
            verdict = word
    return verdict == "allow"


@pytest.mark.parametrize(
    "path, read, write",
    [
        (f"{BOX}/workspace/a", True, True),
        (f"{BOX}/tmp/a", True, True),
        (f"{CACHE}/host/python-1/bin/pytest", True, False),
        (f"{ROOT.base}/bin/python", True, False),
        ("/usr/bin/git", True, False),
        (BOX, False, False),
        (f"{CACHE}/sandboxes/run.2/workspace/a", False, False),
        (f"{HOME}/.ssh/id", False, False),
        (f"{HOME}/tasks/a/solution", False, False),
        ("/usr/local/share/tasks/a", False, False),
        (f"{ROOT.base}/lib/datasets/smoke", False, False),
        (f"/System/Volumes/Data{HOME}/.ssh/id", False, False),
        ("/private/tmp/results", False, False),
    ],
)
def test_files(path, read, write):
    assert (allows("file-read-data", path), allows("file-write-data", path)) == (read, write)


def test_no_path_is_part_of_the_profiles_text():
    assert "brien" not in command()[2]
    assert rules(command())[:2] == [["version", "1"], ["deny", "default"]]


def test_the_only_network_is_the_gateways_port():
    def network(port):
        return [rule for rule in rules(command(port)) if "network" in str(rule) and rule[-1][0] != "subpath"]

    assert (network(0), network(4321)) == ([], [["allow", "network-outbound", ["remote", "tcp", "localhost:4321"]]])


def test_the_lifeline_ends_the_sandbox_when_the_runner_is_killed(tmp_path):
    marker, folder = secrets.token_hex(8), tmp_path / "a 'box\""
    folder.mkdir()
    script = """import pathlib, sys
from trialbox.core.limits import Limits
from trialbox.sandbox.seatbelt.backend import Seatbelt
box = Seatbelt([], pathlib.Path(sys.argv[1]), Limits())
detach = "import os, time; os.fork() or (os.setsid(), time.sleep(99))"
box.start([sys.executable, "-c", detach, input()], {}, "/").wait()
print(flush=True)
input()
"""
    with subprocess.Popen([sys.executable, "-c", script, folder], stdin=-1, stdout=-1, text=True) as runner:
        print(marker, file=runner.stdin, flush=True)
        assert runner.stdout.readline() and processes_with(marker)
        runner.kill()
    assert eventually(lambda: not processes_with(marker) and not folder.exists(), 20)
