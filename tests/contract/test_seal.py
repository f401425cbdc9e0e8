"""What no sandbox may reach, on every backend."""

import secrets
import socket

import pytest

from trialbox.core.errors import FaultError

WRITABLE = {"/workspace", "/tmp", "/home/agent", "/dev/shm"}


def test_a_listener_on_the_hosts_loopback_is_unreachable(sandbox, shell):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        socket.create_connection(("127.0.0.1", port)).close()
        ran = shell(sandbox, f"exec 3<>/dev/tcp/127.0.0.1/{port}")
    assert ran.code and "refused" in ran.err


def test_its_own_loopback_is_the_only_interface(sandbox, shell):
    script = """import socket
server = socket.create_server(("localhost", 0))
socket.create_connection(("localhost", server.getsockname()[1]))
print(*{line.split()[-1] for line in open("/proc/net/if_inet6")} | {"lo"}, len(open("/proc/net/route").readlines()[1:]))
"""
    assert shell(sandbox, script, program="python3").out == "lo 0\n"


def test_only_the_workspace_and_scratch_are_writable(sandbox, shell):
    found = shell(sandbox, "find / -path /proc -prune -o -path /sys -prune -o -type d -writable -print").out.split()
    assert set(found) - {"/dev/mqueue", "/dev/pts"} == WRITABLE  # Those two hold no files.
    for path in ("/new", "/usr/new", "/etc/new", "/opt/python/new", "/opt/keeper/new"):
        assert "Read-only file system" in shell(sandbox, f"touch {path}").err


def test_it_is_not_root_and_can_gain_nothing(sandbox, shell):
    status = dict(line.split(":\t") for line in shell(sandbox, "cat /proc/self/status").out.splitlines())
    assert status["Uid"].split() == ["1000"] * 4
    assert {int(status[name], 16) for name in ("CapInh", "CapPrm", "CapEff", "CapAmb")} == {0}
    assert status["NoNewPrivs"] == "1"
    assert "unshare failed" in shell(sandbox, "unshare --user true").err


def test_neither_a_host_file_nor_a_key_can_be_found(opener, shell, tmp_path, monkeypatch):
    name, key = f"decoy-{secrets.token_hex(8)}", f"sk-made-up-{secrets.token_hex(8)}"
    (tmp_path / name).write_text(key)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    search = "grep -rlsFf - /proc/self/environ /proc/[0-9]*/{environ,cmdline} /etc /tmp /home /workspace"
    with opener() as sandbox:
        assert shell(sandbox, f"ls {tmp_path}").code
        assert shell(sandbox, f"find / -path /proc -prune -o -name {name} -print").out == ""
        assert shell(sandbox, search, f"{key}\n".encode()).out == ""
        shell(sandbox, "cat >/tmp/planted", key.encode())
        assert shell(sandbox, search, f"{key}\n".encode()).out == "/tmp/planted\n"


def test_the_keeper_is_out_of_reach(sandbox, shell):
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
    assert shell(sandbox, script, program="python3").out == "refused\n" * 7 + "-1 True ['0', '1', '2', '3']\n"
    shell(sandbox, "kill -9 -1; kill -9 0")
    assert shell(sandbox, "echo alive").out == "alive\n"


def test_sandboxes_share_nothing(opener, shell):
    with opener() as first, opener() as second:
        shell(first, " ".join(["touch", *(f"{folder}/mark" for folder in WRITABLE)]) + "; sleep 999 >&- 2>&- &")
        seen = shell(second, " ".join(["find", *WRITABLE, "-name mark; grep -l 'slee[p]' /proc/[0-9]*/cmdline"]))
    assert seen.out == ""


@pytest.mark.parametrize("folder", ["/workspace", "/tmp", "/home/agent"])
def test_writable_folders_are_capped(opener, shell, folder):
    with opener(workspace_mb=4, scratch_mb=4) as sandbox:
        assert shell(sandbox, f"head -c 3M /dev/zero >{folder}/fits").code == 0
        assert "No space left" in shell(sandbox, f"head -c 3M /dev/zero >{folder}/more").err


def test_processes_are_capped(opener, shell):
    script = """import os, time
try:
    for count in range(200):
        os.fork() or (time.sleep(99), os._exit(0))
except BlockingIOError:
    print(count)
"""
    with opener(processes=40) as sandbox:
        assert 30 < int(shell(sandbox, script, program="python3").out) < 40
        sandbox.kill()
        assert shell(sandbox, "echo alive").out == "alive\n"


def test_a_closed_sandbox_is_a_fault_and_not_a_failed_command(opener, shell):
    with opener() as sandbox:
        pass
    with pytest.raises(FaultError):
        shell(sandbox, "true")
