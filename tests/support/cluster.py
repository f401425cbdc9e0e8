"""A real Dask scheduler and its workers, each a process with folders of its own."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from support.command import TRIALBOX, eventually

DASK = [sys.executable, "-m", "dask"]
QUIET = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def certificates(folder):
    """As docs/cluster.md makes them. Returns the variable that tells Dask."""
    folder = Path(folder).absolute()
    folder.mkdir()
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -subj /CN=trialbox"
    argv = ["openssl", "req", *options.split(), "-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run(argv, cwd=folder, check=True, capture_output=True)
    own = {"cert": str(folder / "cert.pem"), "key": str(folder / "key.pem")}
    tls = {"ca-file": own["cert"], "scheduler": own, "worker": own, "client": own}
    (folder / "dask.yaml").write_text(json.dumps({"distributed": {"comm": {"require-encryption": True, "tls": tls}}}))
    return {"DASK_CONFIG": str(folder / "dask.yaml")}


def key_of(worker):
    return f"sk-made-up-{worker}-7a2b8d4f60"


class Calls:
    """A model server's record of which worker asked. It keeps the calls of those in `held` waiting."""

    def __init__(self, upstream, held=(), after=0):
        self.by, self.held, self.waiting, self._after = [], set(held), [], after
        self.options = ("--model", "openai/m", "--base-url", upstream.url, "--price", "1,0.10,5")
        upstream.override = self._answer

    def _answer(self, request):
        self.by.append(worker := request.headers["authorization"].split("-")[3])
        self.waiting.append(worker)
        if len(self.by) > self._after:
            eventually(lambda: worker not in self.held, 300)
        self.waiting.remove(worker)

    def hold(self, *workers):
        assert eventually(lambda: sorted(self.waiting) == sorted(workers), 300), self.waiting


@contextmanager
def network(*names):
    """A namespace for each, joined only to the scheduler's. Yields each one's `host` and `inside`."""

    def ip(words):
        subprocess.run(["ip", *words.split()], check=True)

    hosts = {name: f"192.0.2.{number}" for number, name in enumerate(("scheduler", *names), 1)}
    spaces = {name: f"trialbox-{os.getpid()}-{name}" for name in hosts}
    with ExitStack() as stack:
        for space in spaces.values():
            ip(f"netns add {space}")
            stack.callback(ip, f"netns delete {space}")
            ip(f"-n {space} link set lo up")
        for name in names:
            ip(f"-n {spaces['scheduler']} link add to-{name} type veth peer name to-scheduler netns {spaces[name]}")
            for here, there in ((name, "scheduler"), ("scheduler", name)):
                ip(f"-n {spaces[here]} address add {hosts[here]} peer {hosts[there]} dev to-{there}")
                ip(f"-n {spaces[here]} link set to-{there} up")
        yield {name: {"host": hosts[name], "inside": ["nsenter", f"--net=/run/netns/{spaces[name]}"]} for name in hosts}


class Cluster:
    def __init__(self, backend, caches=None, host="127.0.0.1", tls=(), inside=()):
        """Without `caches` all share the user's own. `inside` runs a command, as in a network namespace."""
        self.folder, self.backend, self.tls = Path("cluster").absolute(), backend, dict(tls)
        self.caches, self.processes = caches, {}
        file, protocol = self.folder / "scheduler" / "address.json", "tls" if tls else "tcp"
        options = ["--host", host, "--port", "0", "--protocol", protocol, "--scheduler-file", file]
        self._start("scheduler", [*inside, *DASK, "scheduler", *options, *QUIET], {})
        assert eventually(lambda: file.exists() and file.read_text().endswith("}")), self.log("scheduler")
        self.address = json.loads(file.read_text())["address"]

    def _start(self, name, argv, env, cwd=None):
        (home := self.folder / name).mkdir(parents=True, exist_ok=True)
        with (home / "log").open("a") as log:
            env = os.environ | self.tls | self._cache(name) | {"DASK_TEMPORARY_DIRECTORY": str(home)} | env
            self.processes[name] = subprocess.Popen(argv, cwd=cwd or home, env=env, stdout=log, stderr=log)
        return self.processes[name]

    def add(self, name, env=(), jobs=1, host="127.0.0.1", inside=(), nanny=False):
        own = {"TRIALBOX_BACKEND": self.backend, "TRIALBOX_JOBS": str(jobs or ""), "OPENAI_API_KEY": key_of(name)}
        options = ["--name", name, "--host", host, "--nthreads", "8", "--nanny" if nanny else "--no-nanny"]
        self._start(name, [*inside, *DASK, "worker", self.address, *options, *QUIET], own | dict(env))

    def _cache(self, name):
        return {"TRIALBOX_CACHE_DIR": str(self.caches / name)} if self.caches else {}

    def client(self, *arguments, env=(), inside=()):
        """Starts `trialbox run` or `resume`. What it says is in log("client")."""
        own = ["--backend", self.backend, "--out", "run"] * (arguments[0] == "run")
        (self.folder / "client" / "log").unlink(missing_ok=True)
        argv = [*inside, *TRIALBOX, *map(str, arguments), "--cluster", self.address, *own]
        return self._start("client", argv, dict(env), Path())

    def ends(self, status=0):
        """Waits for the client, and returns what it said."""
        code, said = self.processes["client"].wait(900), self.log("client")
        assert code == status and "Traceback" not in said, said
        return said

    def says(self, text, name="client"):
        assert eventually(lambda: text in self.log(name), 300), self.log(name)

    def log(self, name):
        return (self.folder / name / "log").read_text()

    def await_workers(self, *names):
        for name in names:
            self.says("Registered to", name)

    def kill(self, name):
        process = self.processes.pop(name)
        with suppress(psutil.NoSuchProcess):
            children = psutil.Process(process.pid).children()
            process.kill()
            for child in children:
                child.kill()
        process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in reversed(list(self.processes)):
            self.kill(name)
