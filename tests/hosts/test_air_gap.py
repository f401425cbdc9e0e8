"""A bundle crosses to a network namespace with only loopback, an empty home and an empty engine, or no engine."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from support.command import files_holding, lines, trialbox
from trialbox.assets import CHECKOUT
from trialbox.sandbox.host.folders import remove_tree

pytestmark = pytest.mark.proof
AGENTS = [word for name in ("codex", "claudecode", "opencode") for word in ("--agent", name)]
TASKS = ["coding", "web", "--task", "refund-cents", "--task", "counter"]
KEY = "sk-made-up-7d41c09be2a85f36"
NO_ENGINE = {"DOCKER_HOST": "unix:///nonexistent"}
MODEL = """
import sys
from trialbox.gateway.scripted import ScriptedModel, commands_that_write
from trialbox.tasks.discover import find_tasks, select_tasks
tasks = select_tasks(find_tasks(["coding", "web"]), ["refund-cents", "counter"])
solve = lambda said: next((commands_that_write(t.solution) for t in tasks if t.prompt.strip()[:60] in said), [])
print(ScriptedModel().serve(solve), flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module", params=["docker", "bwrap"], ids="made-on-{}".format)
def bundle(request, require, tmp_path_factory):
    if os.geteuid() or not all(map(shutil.which, ("unshare", "nsenter", "ip", "dockerd"))):
        pytest.skip("needs root, util-linux, iproute2 and dockerd")
    file, backend = tmp_path_factory.mktemp("bundle") / "my läb.bundle", require(request.param)
    env = {"OPENAI_API_KEY": KEY} | (NO_ENGINE if backend == "bwrap" else {})
    python = subprocess.check_output(["/usr/bin/python3", "-V"], text=True).split()[1].rpartition(".")[0]
    trialbox("bundle", "create", *TASKS, *AGENTS, "--backend", backend, "--python", python, "--out", file, env=env)
    yield file
    file.unlink()


class FarSide:
    def __init__(self, pid, home):
        self.pid, self.home = pid, home
        self.inside = ["nsenter", "--net", f"--target={pid}"]
        self.env = {"HOME": str(home), "PATH": f"{home}/.local/bin:/usr/sbin:/usr/bin", "OPENAI_API_KEY": KEY}

    def __call__(self, *argv, check=True):
        words = [*self.inside, *map(str, argv)]
        done = subprocess.run(words, env=self.env, cwd=self.home, capture_output=True, text=True, check=False)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout

    def attempts(self):
        """The kernel counts a packet that has no route, and a query or a connection to a loopback port that is shut."""
        rows = [line.split() for line in Path(f"/proc/{self.pid}/net/snmp").read_text().splitlines()]
        counts = {
            key[0] + name: int(n)
            for key, row in zip(rows[::2], rows[1::2], strict=True)
            for name, n in zip(key[1:], row[1:], strict=True)
        }
        counts |= {
            name: int(n) for name, n in map(str.split, Path(f"/proc/{self.pid}/net/snmp6").read_text().splitlines())
        }
        names = ("Ip:OutNoRoutes", "Udp:NoPorts", "Tcp:AttemptFails", "Ip6OutNoRoutes", "Udp6NoPorts")
        return {name: counts[name] for name in names}


@contextmanager
def far_side(has_engine):
    with ExitStack() as stack:
        top = Path(tempfile.mkdtemp(prefix="far-"))  # A socket's path must be short.
        stack.callback(remove_tree, top)
        (top / "home").mkdir()
        hold = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo && exec cat"]
        holder = stack.enter_context(subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        holder.stdout.readline()
        far = FarSide(holder.pid, top / "home")
        assert [link["ifname"] for link in json.loads(far("ip", "-json", "link", "show", "up"))] == ["lo"]
        if has_engine:
            far("bash", CHECKOUT / ".ci/engine", "start", top / "engine")
            stack.callback(far, "umount", top / "engine/exec/netns/default", check=False)
            stack.callback(far, "bash", CHECKOUT / ".ci/engine", "stop", top / "engine")
            far.env["DOCKER_HOST"] = f"unix://{top}/engine/docker.sock"
            assert far("docker", "images", "--all", "--quiet") == ""
        serve = [*far.inside, sys.executable, "-c", MODEL]
        model = stack.enter_context(subprocess.Popen(serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        yield far, model.stdout.readline().strip()


@pytest.mark.parametrize("backend", ["docker", "bwrap"], ids="run-on-{}".format)
def test_three_real_agents_run_from_a_bundle_and_the_results_come_back(bundle, backend, require):
    with far_side(has_engine=require(backend) == "docker") as (far, url):
        before = far.attempts()
        assert "trialbox bundle load" in far("python3", bundle)
        assert f"Ready on {backend}." in far("trialbox", "bundle", "load", bundle)
        far("trialbox", "run", "coding", "web", *AGENTS, "--model", "openai/local", "--base-url", url, "--out", "far")
        assert far.attempts() == before
        far("python3", "-c", "import socket; socket.socket().connect(('192.0.2.1', 80))", check=False)
        assert far.attempts() != before
        shutil.copytree(far.home / "far", "far")
        assert files_holding(str(far.home.parent), "far") == files_holding(KEY, "far") == []
    results = lines("far")
    assert [(result["passed"], result["stop"], result["flags"]) for result in results] == [(True, "finished", [])] * 6
    assert json.loads(Path("far/run_meta.json").read_text())["isolation"]["backend"] == backend

    trialbox("run", *TASKS, "--agent", "nop", "--backend", "bwrap", "--out", "near")
    rates = {
        one["agent"]: one["pass_rate"]
        for one in json.loads(trialbox("compare", "far", "near", "--json").stdout)["agents"]
    }
    assert rates == {"codex": 1, "claudecode": 1, "opencode": 1, "nop": 0}
    trialbox("regrade", "far", "--task", "refund-cents", "--backend", "bwrap")
    assert [result["passed"] for result in lines("far")] == [True] * 6
