"""Compose on an engine with a bridge. Its network namespace is its own, so the host's firewall is left alone."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import docker
import platformdirs

from support.command import eventually
from trialbox.assets import CHECKOUT
from trialbox.sandbox.docker.builder import LABEL
from trialbox.settings import Settings
from trialbox.ui.runs import LIVE

PROGRAMS = ("dockerd", "docker", "iptables", "unshare", "nsenter", "slirp4netns", "curl", "git")


def compose_command():
    """The machine's own, or else conda-forge's."""
    if subprocess.run(["docker", "compose", "version"], capture_output=True, check=False).returncode == 0:
        return ["docker", "compose"]
    folder = platformdirs.user_cache_path("trialbox-tests") / "compose"
    if not folder.exists() and shutil.which("micromamba"):
        create = ["micromamba", "create", "-qy", "--root-prefix", folder.with_name("mamba"), "--prefix", folder]
        subprocess.run([*create, "-c", "conda-forge", "docker-compose=2.29"], check=True)
    return [str(found) for found in folder.rglob("docker-compose") if found.is_file()][:1]


@contextmanager
def _running(argv, log):
    with log.open("w") as file, subprocess.Popen(argv, stdout=file, stderr=file) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def bridged_engine(folder):
    """A client, and a command prefix that enters the engine's network. It starts with the Debian image alone."""
    address, log = f"unix://{folder}/docker.sock", folder / "log"
    (folder / "daemon.json").write_text("{}")
    argv = ["unshare", "--net", "dockerd", "-H", address, "--dns", "10.0.2.3", f"--config-file={folder}/daemon.json"]
    argv += [f"--{option}={folder / option}" for option in ("data-root", "exec-root", "pidfile")]
    client = docker.DockerClient(address, version="1.41", timeout=600)

    def answers():
        with suppress(OSError):
            return client.ping()

    with ExitStack() as stack:
        engine = stack.enter_context(_running(argv, log))
        assert eventually(answers), log.read_text()
        outside = ["slirp4netns", "--configure", "--disable-host-loopback", "--mtu=65520", str(engine.pid), "tap0"]
        stack.enter_context(_running(outside, folder / "slirp.log"))
        client.images.load(docker.from_env().images.get(Settings().debian_image).save(named=True))
        env = [f"DOCKER_HOST={address}", f"DOCKER_SOCKET={folder}/docker.sock"]
        yield client, ["nsenter", f"--net=/proc/{engine.pid}/ns/net", "env", *env]


def clone(folder):
    """The checkout as it is, without what git ignores."""
    listed = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=CHECKOUT)
    for name in map(os.fsdecode, filter(None, listed.split(b"\0"))):
        if (CHECKOUT / name).exists():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    return folder


class Project:
    """What a user does in a clone."""

    def __init__(self, folder, engine, inside, compose):
        self.folder, self.engine, self._inside, self._compose = folder, engine, inside, compose

    def on_host(self, *argv, status=0):
        argv = [*self._inside, *map(str, argv)]
        done = subprocess.run(argv, cwd=self.folder, input="", capture_output=True, text=True, check=False)
        assert status in (None, done.returncode), done.stdout[-3000:] + done.stderr[-3000:]
        return done

    def __call__(self, *arguments, **expected):
        return self.on_host(*self._compose, *arguments, **expected)

    def shell(self, script, service="app", **expected):
        return self("exec", "-T", service, "sh", "-ec", script, **expected).stdout

    def up(self, *arguments):
        self(*arguments, "up", "--wait")
        links = eventually(lambda: re.findall(r"(http://\S+)/#token=(\S+)", self("logs", "app").stdout))
        self.origin, self.token = links[-1]

    def curl(self, path, *options, token=True):
        headers = ["-H", f"Authorization: Bearer {self.token}"] * token
        return self.on_host("curl", "-s", "--noproxy", "*", *headers, *options, f"{self.origin}/{path}").stdout

    def api(self, path, **body):
        return json.loads(self.curl(f"api/{path}", *["-d", json.dumps(body)] * bool(body)))

    def ended(self, run):
        def look():
            time.sleep(0.5)
            return found if (found := self.api(f"runs/{run}"))["state"] not in LIVE else None

        return eventually(look, 600)

    def lines(self, run):
        return list(map(json.loads, self.shell(f"cat results/{run}/run.jsonl").splitlines()))

    def container(self, service):
        return self.engine.containers.get(self("ps", "-aq", service).stdout.split()[0])

    def sandboxes(self, **filters):
        return self.engine.containers.list(True, filters={"label": f"{LABEL}=sandbox", **filters}, ignore_removed=True)
