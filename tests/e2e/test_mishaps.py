"""Agents that flood, fork, hoard or wander, sandboxes that die, and what is left afterwards."""

import json
import os
import signal
import subprocess
import tarfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import docker as sdk
import psutil
import pytest

from support import files, leftovers
from support.command import TRIALBOX, by_agent, eventually, files_holding, lines, log, run, trialbox
from support.files import FIX
from trialbox.settings import Settings

LIMITS = "[limits]\nseconds = 8\nmemory_mb = 256\nprocesses = 64\nworkspace_mb = 16\n"


def test_each_mishap_ends_its_own_trial_and_no_other(backend_name):
    agents = {
        "storm": (f"{FIX}; f() {{ (($1)) && {{ f $(($1-1)) & f $(($1-1)) & }}; sleep 99; }}; f 8", "process_limit"),
        "hog": (f"{FIX}; python -c 'import time; a = b\"x\" * (1 << 30); time.sleep(9)'; exit 0", "memory_limit"),
        "filler": (f"{FIX}; cat /dev/zero >filler; sleep 99", "disk_limit"),
        "detached": (f"{FIX}; setsid bash -c \"trap '' TERM HUP INT; sleep 99\" & wait", "time_limit"),
        "calm": (f"sleep 1; {FIX}", "finished"),
    }
    folders = [files.agent(name, script) for name, (script, _) in agents.items()]
    task = files.task(changes={"task.toml": LIMITS + files.TASK})
    results = by_agent(run(backend_name, task, *folders, options=("--jobs", 5)))
    assert {name: (result["stop"], result["passed"]) for name, result in results.items()} == {
        name: (stop, True) for name, (_, stop) in agents.items()
    }


def test_files_that_take_all_the_memory_are_a_failure_and_no_fault(backend_name):
    task = files.task(changes={"task.toml": "[limits]\nmemory_mb = 96\n" + files.TASK})
    [result] = run(backend_name, task, files.agent("filler", "head -c 400M /dev/zero >filler; sleep 9"))
    assert (result["stop"], result["passed"], result["fault"]) == ("memory_limit", False, None)


def peak_megabytes(backend, name, size):
    argv = ["run", "calc", "--agent", files.agent(name, f"yes | head -c {size}"), "--backend", backend, "--out", name]
    trialbox("prepare", *argv[1:6])
    script = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read())); import trialbox.__main__"
    status = subprocess.run(
        [TRIALBOX[0], "-c", script, *argv], capture_output=True, text=True, check=True
    ).stdout.split()
    return int(status[status.index("VmHWM:") + 1]) / 1024


@pytest.mark.parametrize("size", ["300M", pytest.param("5G", marks=pytest.mark.proof)])
def test_a_flood_of_output_takes_little_memory(backend_name, size):
    files.task()
    added = peak_megabytes(backend_name, "loud", size) - peak_megabytes(backend_name, "quiet", 1)
    print(f"{backend_name}: {size} of output added {added:.1f} MB")
    [result] = lines("loud")
    assert added < 50 and len(log(result, out="loud")) < 5 << 20
    assert (result["stop"], result["flags"]) == ("finished", ["stdout.log reached its limit, and has lost its middle"])


def test_many_floods_at_once_all_meet_their_deadline(backend_name):
    options = ("--repeats", 8, "--jobs", 8, "--time-limit", 2)
    results = run(backend_name, files.task(), files.agent("yes", "yes & yes >&2"), options=options)
    assert [(result["stop"], result["passed"]) for result in results] == [("time_limit", False)] * 8


def test_a_detached_child_cannot_call_the_model_after_the_deadline(backend_name, upstream):
    late = files.agent("late", f"ask() {{ {files.ASK}; }}; export -f ask; setsid bash -c 'sleep 3; ask' & wait")
    options, env = ("--base-url", upstream.url, "--time-limit"), {"OPENAI_API_KEY": "made-up"}
    [cut] = run(backend_name, files.task(), f"{late}=openai/m", options=(*options, 0.5), env=env)
    [whole] = run(backend_name, "calc", f"{late}=openai/m", options=(*options, 60), env=env, out="whole")
    assert (cut["stop"], cut["usage"]["calls"], whole["usage"]["calls"], len(upstream.requests)) == (
        "time_limit",
        0,
        1,
        1,
    )


def test_strange_changes_harm_nothing_on_the_host(backend_name, tmp_path):
    (victim := tmp_path / "victim").write_text("untouched")
    script = f"""set -e; {FIX}
ln -s {victim} absolute; ln -s ../../../../../victim relative; ln -s loop loop; ln -s {tmp_path} folder
mkfifo pipe; truncate -s 4T sparse; truncate -s 200M holes; echo x >shut; chmod 0 shut; ln calc.py hard
touch -- -rf ' ' $'a\\nb' $'\\xff' '..\\..\\up' CON $'\\e[2J' "$(printf 'n%.0s' {{1..255}})"
git init -q; git config core.fsmonitor 'echo >{victim}'; printf '#!/bin/sh\\necho >{victim}' >.git/hooks/post-checkout
chmod +x .git/hooks/post-checkout
python -c "import os\nfor _ in range(5000): os.mkdir('d'); os.chdir('d')" """
    [result] = run(backend_name, files.task(), files.agent("strange", script))
    assert (result["passed"], result["stop"], victim.read_text()) == (True, "finished", "untouched")
    assert len(result["flags"]) == 3
    assert all(path.is_dir() or path.is_file() for path in Path("run").rglob("*"))
    assert sum(path.stat().st_size for path in Path("run").rglob("*")) < 10 << 20
    with tarfile.open(Path("run", result["folder"], "changes.tar.gz")) as archive:
        assert archive.getmember("absolute").linkname == str(victim)
        assert {"a\nb", "\udcff", "shut", ".git/config"} <= set(archive.getnames())


@contextmanager
def sleeping_run(backend, *options, env=()):
    agent = files.agent("sleeper", "echo asleep; sleep 999")
    argv = ["run", files.task(), "--agent", agent, "--backend", backend, "--out", "run", *map(str, options)]
    before = leftovers.containers(backend), leftovers.keepers()
    with subprocess.Popen([*TRIALBOX, *argv], env=os.environ | dict(env)) as runner:
        try:
            assert eventually(lambda: files_holding("asleep"), 600)
            yield runner, leftovers.containers(backend, status="running") - before[0], leftovers.keepers() - before[1]
        finally:
            runner.send_signal(signal.SIGINT)


@pytest.mark.alone
def test_a_sandbox_that_is_stopped_from_outside_is_a_fault_of_its_own(backend_name):
    with sleeping_run(backend_name) as (runner, containers, _):
        for container in containers:
            sdk.from_env().api.kill(container)
        for child in psutil.Process(runner.pid).children(recursive=True)[:3]:
            if child.name().startswith("python"):
                child.kill()
        assert runner.wait(60) == 1
    [result] = lines()
    assert (result["stop"], result["fault"]["owner"], result["earlier_attempts"]) == ("sandbox_died", "sandbox", [])


@pytest.mark.alone
def test_forty_trials_at_once_all_start(backend_name):
    with sleeping_run(backend_name, "--repeats", 40, "--jobs", 40):
        assert eventually(lambda: len(files_holding("asleep")) == 40, 300)


@pytest.mark.parametrize("count", [20, pytest.param(1000, marks=pytest.mark.proof)])
@pytest.mark.alone
def test_trials_leave_nothing(backend_name, count, tmp_path):
    agent, scratch = files.agent("fix", f"sleep 99 & {FIX}"), tmp_path / "scratch"
    scratch.mkdir()
    trialbox("prepare", files.task(), "--agent", agent, "--backend", backend_name)

    def state():
        cached = set(Path(Settings().cache_dir).glob("*/*"))
        return leftovers.containers(backend_name), leftovers.volumes(backend_name), leftovers.keepers(), cached

    before = state()
    results = run(backend_name, "calc", agent, options=("--repeats", count, "--jobs", 4), env={"TMPDIR": str(scratch)})
    assert Counter(result["passed"] for result in results) == {True: count}
    assert all(now <= then for now, then in zip(state(), before, strict=True)) and not any(scratch.iterdir())


def test_doctor_launches_each_backend(backend_name):
    said = trialbox("doctor").stdout
    assert any(line.startswith(f"{backend_name} ") and ": works." in line for line in said.splitlines())
    assert "seatbelt: not usable: Seatbelt runs on macOS only." in said


def test_clean_spares_a_live_runs_caches_and_what_is_not_ours(bwrap, tmp_path):
    cache = tmp_path / "cache"
    env, mine = {"TRIALBOX_CACHE_DIR": str(cache)}, {"notes.txt": "mine", "host/own/file": "mine"}
    files.write(cache, mine)
    with sleeping_run(bwrap, env=env):
        assert "Kept the caches" in trialbox("clean", "--backend", bwrap, env=env).stdout
        assert list(cache.glob("host/python-*/bin/pytest"))
    assert "Removed 3 prepared folders" in trialbox("clean", "--backend", bwrap, env=env).stdout
    assert [path.name for path in cache.glob("host/*")] == ["own"]
    assert all((cache / name).read_text() == "mine" for name in mine) and Path("run/run_meta.json").exists()


@pytest.mark.alone
def test_clean_removes_a_dead_runners_container_and_no_other(docker):
    api = sdk.from_env().api
    with sleeping_run(docker) as (runner, [container], _):
        ours = api.inspect_container(container)
        stranger = api.create_container(ours["Image"], "true", labels=ours["Config"]["Labels"])["Id"]
        api.pause(container)
        trialbox("clean", "--backend", docker)
        assert container in leftovers.containers(docker)
        runner.kill()
    assert "Removed 1 leftover" in trialbox("clean", "--keep-caches", "--backend", docker).stdout
    assert container not in leftovers.containers(docker)
    api.remove_container(stranger)


@pytest.mark.builds_images
def test_once_prepared_a_run_needs_no_network(backend_name):
    if os.geteuid() or not os.environ.get("DOCKER_HOST", "unix:").startswith("unix:"):
        pytest.skip("needs root, and an engine on this machine")
    trialbox("prepare", "smoke", "--agent", "codex", "--backend", backend_name)
    raise_loopback = (
        "import fcntl, os, socket, struct, sys; fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH14x', b'lo', 1))"
    )
    offline = ["unshare", "--net", TRIALBOX[0], "-c", f"{raise_loopback}; os.execv(sys.argv[1], sys.argv[1:])"]
    subprocess.run(
        [*offline, *TRIALBOX, "demo", "--agent", "codex", "--backend", backend_name, "--out", "run"], check=True
    )
    assert json.loads(Path("run/report.json").read_text())["agents"][0]["passed"] == 6


@pytest.mark.proof
def test_busy_children_cannot_hold_off_the_deadline(backend_name):
    """Each of them waits for the clock, so none can make the fix in time however slow the machine is."""
    script = f"""import os, time
late = time.monotonic() + 4.5
for _ in range(500):
    if not os.fork():
        time.sleep(max(0, late - 1.5 - time.monotonic()))
        break
while time.monotonic() < late:
    pass
open("calc.py", "w").write({files.RIGHT!r})
"""
    task = files.task(changes={"task.toml": "[limits]\nseconds = 4\ncpus = 0.5\n" + files.TASK})
    [result] = run(backend_name, task, files.agent("busy", f"python - <<'END'\n{script}END"))
    assert (result["stop"], result["passed"]) == ("time_limit", False)
