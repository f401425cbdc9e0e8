"""A sandbox dies with its runner."""

import secrets
import subprocess
import sys

import psutil
import pytest
from docker import APIClient
from docker.errors import NotFound

from support.command import eventually, processes_with

RUNNER = """import sys
from trialbox.core.sandbox import Command, SandboxSpec
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings
child = "import os, signal, time; signal.signal(15, signal.SIG_IGN); print('up', flush=True); time.sleep(120)"
parent = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', *sys.argv[1:]], start_new_session=True)"
with choose_backend(Settings(backend=sys.argv[1])) as (backend, _):
    with backend.open(SandboxSpec(backend.prepare(None, None, lambda _: None))) as sandbox:
        show = lambda data: print(data.decode(), flush=True)
        sandbox.spawn(Command(["python", "-c", parent, child, input()], stdout=show))
        input()
"""


def test_killing_the_runner_kills_a_detached_child(subject):
    name = subject.isolation.backend
    if name == "profileless" or (name == "docker" and sys.platform != "linux"):
        pytest.skip("the runner cannot be started with this backend, or the host cannot see its processes")
    marker, pipes = secrets.token_hex(8), dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", RUNNER, name], text=True, **pipes) as runner:
        print(marker, file=runner.stdin, flush=True)
        assert runner.stdout.readline().startswith("up"), runner.stderr.read()
        assert processes_with(marker)
        # On Windows a virtual environment's python.exe is only a launcher of the real one.
        launched = [child for child in psutil.Process(runner.pid).children() if RUNNER in child.cmdline()]
        (launched[0] if launched else runner).kill()
    assert eventually(lambda: not processes_with(marker), 10)


@pytest.mark.parametrize("subject", ["docker"], indirect=True)
def test_ctrl_c_while_a_container_starts_leaves_none_to_wait_for(subject, monkeypatch):
    start, started = APIClient.start, []

    def interrupted(api, container):
        start(api, container)
        started.append((api, container))
        raise KeyboardInterrupt

    def is_running(api, container):
        try:
            return api.inspect_container(container)["State"]["Running"]
        except NotFound:
            return False

    monkeypatch.setattr(APIClient, "start", interrupted)
    with pytest.raises(KeyboardInterrupt) as _caught, subject.open():  # Its frames keep the connection open.
        pass
    assert not is_running(*started[0])
