"""A real Dask scheduler and its workers, each a process with folders of its own."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from support.command import eventually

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


class Cluster:
    def __init__(self, folder, backend, host="127.0.0.1", tls=(), inside=()):
        """`inside` is a command that runs another, as in a network namespace."""
        self.folder, self.backend, self.tls, self.processes = Path(folder).absolute(), backend, dict(tls), {}
        file, protocol = self.folder / "scheduler" / "address.json", "tls" if tls else "tcp"
        options = ["--host", host, "--port", "0", "--protocol", protocol, "--scheduler-file", file]
        self._start("scheduler", [*inside, *DASK, "scheduler", *options, *QUIET], {})
        assert eventually(lambda: file.exists() and file.read_text().endswith("}")), self.log("scheduler")
        self.address = json.loads(file.read_text())["address"]

    def _start(self, name, argv, env):
        (home := self.folder / name).mkdir(parents=True, exist_ok=True)
        with (home / "log").open("a") as log:
            env = os.environ | self.tls | {"DASK_TEMPORARY_DIRECTORY": str(home)} | env
            self.processes[name] = subprocess.Popen(argv, cwd=home, env=env, stdout=log, stderr=log)

    def add(self, name, env=(), jobs=1, host="127.0.0.1", inside=(), nanny=False, cache=None):
        own = {"TRIALBOX_BACKEND": self.backend, "TRIALBOX_CACHE_DIR": str(self.cache(cache or name))}
        own["TRIALBOX_JOBS"] = str(jobs or "")
        options = ["--name", name, "--host", host, "--nthreads", "8", "--nanny" if nanny else "--no-nanny"]
        self._start(name, [*inside, *DASK, "worker", self.address, *options, *QUIET], own | dict(env))

    def cache(self, name):
        return self.folder / name / "cache"

    def log(self, name):
        return (self.folder / name / "log").read_text()

    def await_workers(self, *names):
        for name in names:
            assert eventually(lambda name=name: "Registered to" in self.log(name)), self.log(name)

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
