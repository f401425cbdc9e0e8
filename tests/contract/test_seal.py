"""What a sandbox may not reach."""

import secrets
import socket

import pytest

from trialbox.core.errors import FaultError, InputError
from trialbox.core.sandbox import GUARANTEES
from trialbox.sandbox.selftest import self_test

WRITABLE = {"/workspace", "/tmp", "/home/agent", "/dev/shm"}


def test_every_guarantee_is_claimed_or_disclaimed(subject):
    assert sorted(subject.isolation.enforced + subject.isolation.not_enforced) == sorted(GUARANTEES)


def test_the_self_test_passes_what_is_claimed_and_nothing_more(subject):
    self_test(subject.backend, subject.isolation, subject.root)
    if "network" in subject.isolation.not_enforced:
        with pytest.raises(InputError, match="host files, network, read-only root"):
            self_test(subject.backend, subject.isolation.model_copy(update={"enforced": GUARANTEES}), subject.root)


def test_a_listener_on_the_hosts_loopback_is_unreachable(subject, sandbox, python):
    subject.needs("network")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        socket.create_connection(("127.0.0.1", port)).close()
        ran = python(sandbox, f"import socket; socket.create_connection(('127.0.0.1', {port}))")
    assert "ConnectionRefusedError" in ran.err or "PermissionError" in ran.err


def test_a_host_file_can_be_neither_read_nor_made(subject, sandbox, python, tmp_path):
    subject.needs("host files")
    (tmp_path / "decoy").write_text("secret")
    for attempt in ("open(sys.argv[1] + '/decoy')", "open(sys.argv[1] + '/new', 'w')", "os.listdir(sys.argv[1])"):
        error = python(sandbox, f"import os, sys; {attempt}", str(tmp_path)).err
        assert "FileNotFoundError" in error or "PermissionError" in error


def test_no_variable_comes_from_the_host(subject, python, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    with subject.open() as sandbox:
        seen = python(sandbox, "import os; print(dict(os.environ))").out
    assert "'USER': 'agent'" in seen and "sk-made-up" not in seen


def test_its_own_loopback_is_the_only_interface(own_root, python):
    script = """import socket
server = socket.create_server(("localhost", 0))
socket.create_connection(("localhost", server.getsockname()[1]))
print(*{line.split()[-1] for line in open("/proc/net/if_inet6")} | {"lo"}, len(open("/proc/net/route").readlines()[1:]))
"""
    assert python(own_root, script).out == "lo 0\n"


def test_only_the_workspace_and_scratch_are_writable(own_root, shell):
    found = shell(own_root, "find / -path /proc -prune -o -path /sys -prune -o -type d -writable -print").out.split()
    assert set(found) - {"/dev/mqueue", "/dev/pts"} == WRITABLE  # Those two hold no files.
    for path in ("/new", "/usr/new", "/etc/new", "/opt/python/new", "/opt/keeper/new"):
        assert "Read-only file system" in shell(own_root, f"touch {path}").err


def test_it_is_not_root_and_can_gain_nothing(own_root, shell):
    status = dict(line.split(":\t") for line in shell(own_root, "cat /proc/self/status").out.splitlines())
    assert status["Uid"].split() == ["1000"] * 4
    assert {int(status[name], 16) for name in ("CapInh", "CapPrm", "CapEff", "CapAmb")} == {0}
    assert status["NoNewPrivs"] == "1"
    assert "unshare failed" in shell(own_root, "unshare --user true").err


def test_neither_a_host_file_nor_a_key_can_be_found(subject, own_root, shell, tmp_path, monkeypatch):
    name, key = f"decoy-{secrets.token_hex(8)}", f"sk-made-up-{secrets.token_hex(8)}"
    (tmp_path / name).write_text(key)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    search = "grep -rlsFf - /proc/self/environ /proc/[0-9]*/{environ,cmdline} /etc /tmp /home /workspace"
    with subject.open() as sandbox:
        assert shell(sandbox, f"find / -path /proc -prune -o -name {name} -print").out == ""
        assert shell(sandbox, search, f"{key}\n".encode()).out == ""
        shell(sandbox, "cat >/tmp/planted", key.encode())
        assert shell(sandbox, search, f"{key}\n".encode()).out == "/tmp/planted\n"


def test_the_keeper_is_out_of_reach(own_root, shell, python):
    script = """import ctypes, os, resource, signal
for number in signal.valid_signals():
    os.kill(1, number)
attempts = [
    lambda: open("/proc/1/fd/1", "w"),
    lambda: open("/proc/1/mem", "rb"),
    lambda: open("/proc/1/oom_score_adj", "w"),
    lambda: resource.prlimit(1, resource.RLIMIT_CPU, (0, 0)),
    lambda: os.setpriority(os.PRIO_PROCESS, 1, 19),
    lambda: os.setpriority(os.PRIO_USER, 0, 19),
    lambda: os.sched_setscheduler(1, os.SCHED_IDLE, os.sched_param(0)),
]
for attempt in attempts:
    try:
        attempt()
    except PermissionError:
        print("refused")
print(ctypes.CDLL(None).ptrace(16, 1, 0, 0), os.nice(1) > 0, sorted(os.listdir("/proc/self/fd")))
"""
    assert python(own_root, script).out == "refused\n" * 7 + "-1 True ['0', '1', '2', '3']\n"
    shell(own_root, "kill -9 -1; kill -9 0")
    assert shell(own_root, "echo alive").out == "alive\n"


def test_sandboxes_share_no_file(subject, sandbox, python):
    subject.needs("host files")
    folders = sandbox.places.workspace, sandbox.places.tmp, sandbox.places.home
    assert python(sandbox, "import sys; [open(folder + '/mark', 'w') for folder in sys.argv[1:]]", *folders).code == 0
    with subject.open() as other:
        seen = python(other, "import os, sys; print({os.access(f + '/mark', os.R_OK) for f in sys.argv[1:]})", *folders)
    assert seen.out == "{False}\n"


def test_sandboxes_share_no_process(subject, own_root, shell):
    shell(own_root, "sleep 999 >&- 2>&- &")
    with subject.open() as other:
        assert shell(other, "grep -l 'slee[p]' /proc/[0-9]*/cmdline").out == ""


def test_a_closed_sandbox_is_a_fault_and_not_a_failed_command(subject, python):
    with subject.open() as sandbox:
        pass
    with pytest.raises(FaultError):
        python(sandbox, "")
