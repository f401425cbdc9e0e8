"""Harbor tasks that run as root, and are graded on a copy of the whole system."""

import json
import tarfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support import files, harbor
from support.command import by_agent, log, run, trialbox
from support.engines import base_image
from trialbox.sandbox.docker.host import debian_mirror

pytestmark = pytest.mark.usefixtures("docker")
OPTION = ("--writable-system",)
WORK = """echo key >/etc/key; chmod 600 /etc/key; touch -d @86400 /etc/key; ln /etc/key /etc/twin; mkfifo /run/pipe
echo note >/tmp/note; echo rc >>~/.bashrc; rm -r /usr/share/doc /app/twin
mv /etc/skel /etc/moved; ln -s /etc/key twin"""
CHECK = """[ "$(stat -c '%a %Y %h' /etc/key)" = '600 86400 2' ] && [ -p /run/pipe -a -f /tmp/note -a -L twin ] &&
grep -q ^rc /root/.bashrc && [ ! -e /usr/share/doc -a ! -e /etc/skel -a -f /etc/moved/.profile ] &&
[ "$(stat -c %a /root /tmp | xargs)" = '700 1777' ]"""
ADD_WORKER = """RUN echo worker:x:1234:1234::/home/worker:/bin/sh >>/etc/passwd && chown worker . && chmod 600 count
RUN printf 'worker:x:1234:\\ncrew:x:99:other,worker\\n' >>/etc/group
"""


def test_the_grader_gets_a_copy_of_all_that_changed(backend_name):
    task = harbor.task(changes={"solution/solve.sh": WORK, "tests/test.sh": harbor.verifier(CHECK)})
    agents = {
        "worker": f"id -u; echo $HOME; find /tests /solution -type f; cat /proc/1/environ; kill -9 1; {WORK}",
        "tidy": f"{WORK}; rm -r /logs; ln -s /nowhere /logs",
        "careless": f"{WORK}; chmod 644 /etc/key",
        "forger": "mkdir -p /tests; echo 'echo 1 >/logs/verifier/reward.txt' >/tests/test.sh; bash /tests/test.sh",
        "wrecker": f"{WORK}; rm -r /app /logs /usr/bin/bash",
    }
    results = by_agent(run(backend_name, task, *map(files.agent, agents, agents.values()), options=OPTION))
    assert {name: one["passed"] for name, one in results.items()} == {
        name: name in ("worker", "tidy") for name in agents
    }
    assert log(results["worker"]).split() == ["0", "/root"]
    assert json.loads(Path("run/run_meta.json").read_text())["tasks"]["count"]["writable_system"]
    assert "writable system" in Path("run/report.md").read_text()
    assert "Changed: 0" in trialbox("regrade", "run").stdout
    trialbox("export", Path("run", results["worker"]["folder"]), "--out", "work")
    with tarfile.open("work/trialbox-system.tar") as layer:
        assert layer.extractfile("etc/key").read() == b"key\n"


def test_each_side_has_its_own_user_and_owners_are_kept(docker):
    changes = {
        "task.toml": 'agent.user = "worker"',
        "environment/Dockerfile": harbor.DOCKERFILE + ADD_WORKER,
        "solution/solve.sh": "touch mine",
        "tests/test.sh": harbor.verifier('[ "$(id -u) $(stat -c %U mine)" = "0 worker" ]'),
    }
    task = harbor.task(changes=changes)
    agent = files.agent(
        "user", "id -un; id -Gn; cat count; grep CapEff /proc/self/status; touch ~/.config/git/x && touch mine"
    )
    [result] = run(docker, task, agent, options=OPTION)
    assert result["passed"] and log(result).split() == ["worker", "worker", "crew", "CapEff:", "0" * 16]
    refused = trialbox("run", task, "--agent", "nop", "--backend", "bwrap", *OPTION, status=2)
    assert "has no user but root, and this needs worker" in refused.stderr


def test_the_images_own_user_and_variables_hold_and_the_logs_are_its_to_write(docker):
    more = "RUN mkdir -p /logs/verifier && echo 1 >/logs/verifier/reward.json\nENV HOME=/app LANG=C\nUSER worker\n"
    changes = {
        "task.toml": "environment.storage_mb = 1",
        "environment/Dockerfile": harbor.DOCKERFILE + ADD_WORKER + more,
        "solution/solve.sh": "head -c 700K /dev/zero >~/big; ln big same",
        "tests/test.sh": harbor.verifier('[ "$(id -un) $HOME $LANG" = "worker /app C" -a big -ef same ]'),
    }
    assert run(docker, harbor.task(changes=changes), "oracle", options=OPTION)[0]["passed"]


def test_what_is_written_anywhere_is_capped(docker):
    task = harbor.task(changes={"task.toml": "environment.storage_mb = 2\nagent.timeout_sec = 30"})
    agents = {
        "hoarder": "for n in $(seq 50); do head -c 1M /dev/zero >/var/$n; sleep 0.02; done; sleep 30",
        "tidy": f"for n in 1 2 3 4; do head -c 5M /dev/zero >/var/big; sleep 0.1; rm /var/big; done; {harbor.FIX}",
    }
    results = by_agent(run(docker, task, *map(files.agent, agents, agents.values()), options=OPTION))
    assert [(results[name]["stop"], results[name]["passed"]) for name in agents] == [
        ("disk_limit", False),
        ("finished", True),
    ]


def test_a_workspace_that_no_verifier_is_given_is_refused(docker):
    task = harbor.task(changes={"task.toml": 'environment.workdir = "/solution"'})
    assert (
        "no verifier is given" in trialbox("run", task, "--agent", "nop", "--backend", docker, *OPTION, status=2).stderr
    )


def test_what_a_verifier_installs_is_baked_for_graders_alone(bwrap, upstream):
    """Its installer is a stand-in here, and the real ones are in the proof below."""
    port = upstream.url.split(":")[2].partition("/")[0]
    install = f"""touch /app/left /srv/left; [ -e /usr/local/bin/checker ] || {{
exec 3<>/dev/tcp/127.0.0.1/${{http_proxy##*:}}
printf 'POST http://127.0.0.1:{port}/ HTTP/1.0\\r\\nContent-Length: 2\\r\\n\\r\\n{{}}' >&3
head -1 <&3 | grep -q 200 && install /tests/checker /usr/local/bin || echo 'E: Failed to fetch checker'; }}"""
    script = harbor.verifier("checker && [ -z $stale ]", f"stale=$(ls /app/left /srv/left)\n{install}")
    task = harbor.task(changes={"tests/test.sh": script, "tests/checker": f"grep 2 /app/count # {port}"})
    agent = files.agent("fixer", f"ls /usr/local/bin; {harbor.FIX}")
    [before] = run(bwrap, task, agent, options=OPTION, out="before", status=1)
    assert "trialbox prepare --bake" in before["fault"]["message"]
    upstream.override = lambda request: (200, {})
    trialbox("prepare", task, "--bake", "--backend", bwrap, "--grader-allow-host", f"127.0.0.1:{port}")
    results = by_agent(run(bwrap, task, agent, "nop", options=OPTION))
    assert (results["fixer"]["passed"], results["nop"]["passed"], log(results["fixer"])) == (True, False, "")
    assert len(upstream.requests) == 1


@pytest.mark.proof
@pytest.mark.parametrize("how", ["online", "baked"])
def test_a_verifier_that_installs_pytest_with_apt_and_pip(backend_name, how, tmp_path):
    source = f"deb {debian_mirror()} trixie main"
    install = """set -euo pipefail
apt-get update; apt-get install -y --no-install-recommends python3-pip python3-pytest
pip install --break-system-packages pytest-json-ctrf==0.3.5"""
    changes = {
        "task.toml": 'agent.user = "root"',
        "environment/Dockerfile": harbor.DOCKERFILE
        + f"RUN cd /etc/apt && rm -rf sources.* && echo {source} >sources.list",
        "solution/solve.sh": "echo on >/etc/switch",
        "tests/test.sh": harbor.verifier(
            "python3 -m pytest --ctrf /logs/verifier/ctrf.json /tests/test_it.py", install
        ),
        "tests/test_it.py": "def test_it():\n    assert open('/etc/switch').read() == 'on\\n'\n",
    }
    task, env = harbor.task(changes=changes), {"TRIALBOX_CACHE_DIR": str(tmp_path / "cache")}
    hosts = [word for host in package_hosts() for word in ("--grader-allow-host", host)]
    if how == "baked":
        trialbox("prepare", task, "--bake", "--backend", backend_name, *hosts, env=env)
    agent, options = files.agent("admin", "echo on >/etc/switch"), (*OPTION, *hosts * (how == "online"))
    results = by_agent(run(backend_name, task, "oracle", agent, "nop", options=options, env=env))
    assert {name: one["tests"]["passed"] for name, one in results.items()} == {"oracle": 1, "admin": 1, "nop": 0}
    assert [one["passed"] for one in results.values()].count(True) == 2


def package_hosts():
    from pip._internal.models.index import PyPI

    return [urlsplit(url).hostname for url in (debian_mirror(), PyPI.url, f"//{PyPI.file_storage_domain}")]


@pytest.mark.proof
@pytest.mark.parametrize("agent", ["codex", "claudecode", "opencode", "gemini", "kimi", "mini-swe-agent", "basic"])
@pytest.mark.parametrize("options", [(), OPTION])
def test_real_agents(backend_name, scripted, agent, options):
    task = harbor.task(changes={"environment/Dockerfile": f"FROM {base_image()}\nWORKDIR /app\n"})
    url = scripted.serve(lambda _: [harbor.FIX])
    assert run(backend_name, task, f"{agent}=openai/m", options=("--base-url", url, *options))[0]["passed"]


def test_claude_code_works_as_root(bwrap, scripted):
    options = ("--base-url", scripted.serve(lambda _: [harbor.FIX]), *OPTION)
    assert run(bwrap, harbor.task(), "claudecode=openai/m", options=options)[0]["passed"]
