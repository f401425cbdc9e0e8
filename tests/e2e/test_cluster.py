"""--cluster, on a real scheduler and workers."""

import hashlib
import json
import os
import shutil
import signal
import socket
import tarfile
import threading
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import psutil
import pytest

import trialbox as package
from support import files
from support.cluster import Calls, Cluster, certificates, key_of, network
from support.command import eventually, files_holding, lines, log, processes_with, run, trialbox
from support.driving import decision, saying, schema_of
from trialbox.engine.pairs import APART

QUICK = {"task.toml": '[[graders]]\nkind = "file"\npath = "calc.py"\ncontains = "a + b"\n'}
CALL = 0.00078
proof = pytest.mark.proof


def tasks(count):
    for number in range(count):
        files.task(f"tasks/t{number}", QUICK)
    return "tasks"


def asker(name="asker", script=f"{files.ASK} && {files.FIX}", manifest=""):
    return "--agent", files.agent(name, script, manifest)


def verdicts(results):
    return [[one[name] for name in ("task", "agent", "repeat", "passed", "score", "tests", "stop")] for one in results]


def workers_of_blocks(results):
    blocks = groupby(sorted(results, key=lambda one: one["order"]), lambda one: (one["task"], one["repeat"]))
    return [{one["worker"] for one in block} for _, block in blocks]


def lost(results):
    return [one for result in results for one in result["earlier_attempts"] if "was lost" in str(one["fault"])]


def saved():
    return list(Path("run").glob("trials/*/*/result.json"))


@pytest.fixture(scope="module")
def shared_caches(tmp_path_factory):
    yield (folder := tmp_path_factory.mktemp("caches"))
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def caches(shared_caches):
    """A worker that an earlier test killed may have left trials that had ended."""
    for folder in shared_caches.glob("*/cluster/ended"):
        shutil.rmtree(folder)
    return shared_caches


@pytest.fixture
def cluster(any_backend, caches):
    with Cluster(any_backend, caches) as cluster:
        yield cluster


def test_no_finished_trial_is_lost_or_repeated_when_the_client_and_a_worker_are_killed(any_backend, upstream):
    calls = Calls(upstream, held="ab")
    with Cluster(any_backend) as cluster:
        cluster.add("a"), cluster.add("b"), cluster.add("keyless", {"OPENAI_API_KEY": ""})
        options = (*calls.options, "--api-key-env", "OPENAI_API_KEY")
        cluster.client("run", tasks(2), *asker("one"), *asker("two"), *options)
        calls.hold("a", "b")
        cluster.says("Worker keyless is refused: model 'openai/m' has no key")
        cluster.kill("client"), cluster.kill("b")
        assert "Add --cluster ADDRESS" in trialbox("resume", "run", status=2).stderr
        cluster.client("resume", "run")
        cluster.says("worker b was lost")
        calls.held.clear()
        cluster.ends()
    results = lines()
    assert [(one["passed"], one["worker"], one["usage"]["cost_usd"]) for one in results] == [(True, "a", CALL)] * 4
    assert sorted(calls.by) == [*"aaaab"] and len(lost(results)) == 1
    assert not files_holding("sk-made-up") and not files_holding(f'"{Path.cwd()}') and not Path("run/away").exists()


@proof
@pytest.mark.skipif(os.name != "posix" or os.geteuid() or not shutil.which("ip"), reason="needs root and iproute2")
def test_workers_in_networks_of_their_own_give_a_local_runs_verdicts(backend_name, caches):
    agents, options = ("basic", "basic=scripted/idle", "oracle", "nop"), ("--model", "scripted/solve", "--seed", 3)
    local = run(backend_name, "smoke", *agents, options=options, out="local")
    arguments = ("run", "smoke", *(word for agent in agents for word in ("--agent", agent)), *options)
    with (
        network("client", "a", "b") as places,
        Cluster(backend_name, caches, tls=certificates("tls"), **places["scheduler"]) as cluster,
    ):
        inside = places["client"]["inside"]
        cluster.add("a", **places["a"]), cluster.add("b", **places["b"])
        cluster.client(*arguments, inside=inside)
        cluster.ends()
        results = lines()
        assert verdicts(results) == verdicts(local) and {one["passed"] for one in results} == {True, False}
        blocks = workers_of_blocks(results)
        assert {*map(len, blocks)} == {1} and set.union(*blocks) == {"a", "b"}
        assert _names("run") == _names("local") and not files_holding(str(caches)) + files_holding(str(Path.cwd()))
        assert json.loads(Path("run/run_meta.json").read_text())["workers"].keys() == {"a", "b"}
        trialbox("compare", "run", "--json")

        shutil.rmtree("run")
        blobs = {path: path.stat().st_mtime_ns for path in caches.glob("[ab]/cluster/blobs/*")}
        cluster.client(*arguments, inside=inside)
        cluster.says("[4/"), cluster.says("Worker b joined")
        cluster.kill("b")
        cluster.says("[14/")
        cluster.kill("client")
        finished = {path: path.read_bytes() for path in saved()}
        cluster.client("resume", "run", inside=inside)
        cluster.ends()
        assert verdicts(lines()) == verdicts(local) and len(finished) >= 14
        assert finished == {path: path.read_bytes() for path in finished}
        assert len(saved()) == len(local) + len(lost(lines()))
        assert blobs and blobs == {path: path.stat().st_mtime_ns for path in caches.glob("[ab]/cluster/blobs/*")}

        shutil.rmtree("run")
        cluster.client(*arguments, env=certificates("others"), inside=inside)
        assert "certificates from one authority" in cluster.ends(2)


def _names(out):
    return {path.relative_to(out) for path in Path(out).rglob("*") if "references" not in path.parts}


@proof
def test_another_kind_of_server_is_no_scheduler(upstream):
    address = f"127.0.0.1:{upstream.server_port}"
    assert "no scheduler answers" in trialbox("run", tasks(1), "--agent", "nop", "--cluster", address, status=2).stderr


@proof
def test_a_lost_worker_is_a_counted_fault_and_a_parted_pair_is_flagged(cluster, upstream):
    calls = Calls(upstream, held="a", after=1)
    cluster.add("a")
    cluster.client("run", tasks(1), *asker("one"), *asker("two"), *calls.options, "--retries", 1)
    assert eventually(lambda: len(calls.by) == 2, 300)
    cluster.kill("a")
    cluster.says("Waiting for a worker")
    cluster.add("b")
    cluster.ends()
    first, second = sorted(lines(), key=lambda one: one["order"])
    assert [(one["worker"], one["passed"], one["flags"]) for one in (first, second)] == [
        ("a", True, []),
        ("b", True, [APART]),
    ]
    assert calls.by == [*"aab"] and lost([second])[0]["fault"]["owner"] == "runner"


@proof
def test_a_worker_that_its_nanny_restarts_repeats_nothing_by_itself(cluster, upstream):
    calls = Calls(upstream, held="a", after=1)
    cluster.add("a", nanny=True)
    twice = asker(script=f"{files.ASK} && {files.ASK} && {files.FIX}")
    cluster.client("run", tasks(1), *twice, *calls.options, "--retries", 0)
    assert eventually(lambda: any('"calls":1' in path.read_text() for path in Path("run").glob("away/*.json")), 300)
    [worker] = [one for one in psutil.Process(cluster.processes["a"].pid).children() if one.children()]
    worker.kill()
    cluster.ends(1)
    [result] = lines()
    assert (result["passed"], result["fault"]["owner"], result["usage"]["cost_usd"]) == (None, "runner", CALL)
    assert eventually(lambda: cluster.log("a").count("Registered to") == 2) and len(calls.by) == 2

    upstream.override = lambda _: None
    cluster.client("resume", "run")
    cluster.ends()
    assert [(one["passed"], len(lost([one]))) for one in lines()] == [(True, 1)]


@proof
def test_what_ended_with_no_client_outlasts_its_worker_and_the_scheduler(any_backend, caches, upstream):
    calls = Calls(upstream, held="a")
    with Cluster(any_backend, caches) as cluster:
        cluster.add("a")
        large = asker(script=f"head -c 9000000 /dev/urandom >noise; sha256sum noise; {files.ASK} && {files.FIX}")
        cluster.client("run", tasks(1), *large, *calls.options)
        calls.hold("a")
        cluster.kill("client")
        calls.held.clear()
        assert eventually(lambda: list(caches.glob("a/cluster/ended/*.json")))
    shutil.rmtree("cluster")
    with Cluster(any_backend, caches) as cluster:
        cluster.add("a")
        cluster.client("resume", "run")
        cluster.ends()
    assert [(one["passed"], one["earlier_attempts"]) for one in lines()] == [(True, [])] and calls.by == ["a"]
    assert not list(caches.glob("a/cluster/ended/*"))
    with tarfile.open(Path("run", lines()[0]["folder"], "changes.tar.gz")) as changes:
        assert log(lines()[0]).startswith(hashlib.sha256(changes.extractfile("noise").read()).hexdigest())


@proof
def test_a_client_that_was_suspended_loses_nothing(cluster, upstream):
    calls = Calls(upstream, held="a")
    cluster.add("a")
    client = cluster.client("run", tasks(2), *asker(), *calls.options)
    calls.hold("a")
    client.send_signal(signal.SIGSTOP)
    calls.held.clear()
    assert eventually(lambda: not any(cluster.caches.glob("a/cluster/work/*")))
    client.send_signal(signal.SIGCONT)
    cluster.ends()
    assert [(one["passed"], one["earlier_attempts"]) for one in lines()] == [(True, [])] * 2 and len(calls.by) == 2


@proof
def test_a_run_whose_scheduler_dies_stops_and_can_go_on_here(cluster, upstream):
    calls = Calls(upstream, held="a", after=1)
    cluster.add("a")
    patience = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
    cluster.client("run", tasks(1), *asker("one"), *asker("two"), *calls.options, env=patience)
    assert eventually(lambda: saved() and len(calls.by) == 2, 300)
    cluster.kill("scheduler")
    assert "scheduler no longer answers" in (said := cluster.ends(1)) and len(saved()) == 1
    assert f"trialbox resume run --cluster {cluster.address}" in said
    trialbox("resume", "run", "--cluster", "none", env={"OPENAI_API_KEY": key_of("here")})
    ran = {one["worker"]: (one["passed"], one["flags"], len(lost([one]))) for one in lines()}
    assert ran == {"a": (True, [], 0), None: (True, [APART], 1)}


@proof
def test_the_budget_holds_across_workers(cluster, upstream):
    calls = Calls(upstream, held="ab")
    cluster.add("a", jobs=2), cluster.add("b", jobs=2)
    greedy = asker(script=f"{files.FIX}; for _ in 1 2 3; do while :; do {files.ASK}; done & done; wait")
    cluster.client("run", tasks(6), *greedy, *calls.options, "--budget", 20.5 * CALL)
    assert eventually(lambda: {*calls.by} == {*"ab"}, 300)
    calls.held.clear()
    assert "of its --budget" in cluster.ends(1)
    assert {one["stop"] for one in lines()} == {"budget_limit"} and len(lines()) == 4
    assert sum(one["usage"]["calls"] for one in lines()) == len(calls.by) == 21

    cluster.client("resume", "run", "--budget", 30.5 * CALL, "--jobs", 1)
    cluster.ends(1)
    assert len(calls.by) == 31


@proof
def test_with_a_budget_and_no_client_nothing_is_spent_and_nothing_scored(cluster, upstream):
    calls = Calls(upstream, held="a")
    cluster.add("a")
    cluster.client(
        "run", tasks(1), *asker(script=f"{files.ASK} && {files.ASK} && {files.FIX}"), *calls.options, "--budget", 1
    )
    calls.hold("a")
    cluster.kill("client")
    calls.held.clear()
    assert eventually(lambda: list(cluster.caches.glob("a/cluster/ended/*.json"))) and len(calls.by) == 1
    cluster.client("resume", "run")
    cluster.ends()
    [result] = lines()
    assert result["passed"] and [(one["fault"], one["usage"]["calls"]) for one in result["earlier_attempts"]] == [
        (None, 1)
    ]


@proof
def test_ctrl_c_ends_the_trials_on_the_workers_and_keeps_their_cost(cluster, upstream):
    calls, marker = Calls(upstream), f"{os.getpid()}.5"
    cluster.add("a"), cluster.add("b")
    client = cluster.client("run", tasks(4), *asker(script=f"{files.ASK}; exec sleep {marker}"), *calls.options)
    assert eventually(lambda: len(processes_with(f"sleep {marker}")) == 2, 300)
    client.send_signal(signal.SIGINT)
    cluster.ends(130)
    assert eventually(lambda: not processes_with(f"sleep {marker}"), 5) and not saved() and len(calls.by) == 2

    cluster.client("resume", "run", "--budget", 1.5 * CALL)
    assert "$0.00156 of its --budget" in cluster.ends(1) and len(calls.by) == 2


@proof
def test_a_decided_run_and_a_futile_one_stop(cluster, upstream):
    cluster.add("a"), cluster.add("b")
    cluster.client("run", tasks(16), "--agent", "nop", "--agent", "oracle", "--until-decided")
    assert "decided after 8 of its 16 tasks" in cluster.ends() and 16 <= len(lines()) < 24

    shutil.rmtree("run")
    options = Calls(upstream).options
    upstream.override = lambda _: (503, {"error": {"message": "down"}})
    cluster.client("run", "tasks", *asker(), *options, "--retries", 0)
    assert "all ended in one provider fault" in cluster.ends(1) and 5 <= len(lines()) <= 9


@proof
def test_workers_on_one_machine_share_what_it_holds(cluster, upstream):
    calls = Calls(upstream, held="ab")
    cluster.add("a", jobs=None), cluster.add("b", jobs=None)
    task = files.task(changes={"task.toml": f"{QUICK['task.toml']}[limits]\ncpus = {os.cpu_count()}.0\n"})
    cluster.client("run", task, *asker("one"), *asker("two"), *calls.options, "--repeats", 3)
    cluster.says("Worker a joined"), cluster.says("Worker b joined")
    assert eventually(lambda: calls.by) and not eventually(lambda: len(calls.by) > 1, 5)
    calls.held.clear()
    cluster.ends()
    assert [one["passed"] for one in lines()] == [True] * 6 and calls.by[::2] == calls.by[1::2]


@proof
def test_unfit_workers_are_refused_by_name(cluster, upstream):
    calls = Calls(upstream)
    source = Path(package.__file__).parent
    other = shutil.copytree(source, Path("other/trialbox").absolute(), ignore=shutil.ignore_patterns("__pycache__"))
    (other / "engine/scoring.py").write_text((source / "engine/scoring.py").read_text() + "\nMAX_FLAGS = 1\n")
    files.write("bare", {"trialbox/__init__.py": ""})
    workers = {
        "changed": ({"PYTHONPATH": str(other.parent)}, "it has trialbox 0.1.0 (code"),
        "bare": ({"PYTHONPATH": str(Path("bare").absolute())}, "it cannot load trialbox"),
        "unset": ({}, "an agent is to get TEAM_TOKEN"),
        "astray": ({"TEAM_TOKEN": "x", "OPENAI_BASE_URL": f"{upstream.url}/other"}, "its OPENAI_BASE_URL is not"),
    }
    for name, (env, _) in workers.items():
        cluster.add(name, env)
    cluster.await_workers(*workers)
    agent = asker(manifest='env_allow = ["TEAM_TOKEN"]')
    cluster.client(
        "run", tasks(1), *agent, "--model", "openai/m", env={"TEAM_TOKEN": "y", "OPENAI_BASE_URL": upstream.url}
    )
    said = cluster.ends(2)
    assert [name for name, (_, why) in workers.items() if f"Worker {name} is refused: {why}" not in said] == [], said
    assert not calls.by and not upstream.connections and not Path("run").exists()


@proof
def test_judges_and_the_driver_use_the_workers_keys_and_no_secret_crosses_the_wire(cluster, upstream):
    def answer(request):
        if schema_of(request) in ("plan_review", "work_review"):
            return decision("accept" if schema_of(request) == "plan_review" else "done")
        if request.body.get("model") == "judge":
            passed = "+    return a + b" in json.dumps(request.body)
            return saying(json.dumps({"reason": "It shows.", "passed": passed, "score": float(passed)}))
        return None

    upstream.override, heard = answer, bytearray()
    cluster.add("a", {"BENCHMARK_JUDGE_API_KEY": key_of("judge"), "TEAM_TOKEN": "token-of-the-worker"})
    cluster.await_workers("a")
    task = files.task(changes={"task.toml": '[[graders]]\nkind = "llm"\nrubric = "It must add."\n'})
    script = f'{files.ASK}; echo "${{#TEAM_TOKEN}}"; {files.FIX}'
    agent = asker(script=script, manifest='follow_up = ["again"]\nenv_allow = ["TEAM_TOKEN"]')
    own = {"BENCHMARK_JUDGE_BASE_URL": upstream.url, "BENCHMARK_JUDGE_MODEL": "judge", "TEAM_TOKEN": "token-of-client"}
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(
            target=_tap, args=(server, int(cluster.address.rpartition(":")[2]), heard), daemon=True
        ).start()
        cluster.address = f"127.0.0.1:{server.getsockname()[1]}"
        options = ("--model", "openai/m", "--driver-model", "openai/driver", "--base-url", upstream.url)
        cluster.client("run", task, *agent, *options, env=own | {"OPENAI_API_KEY": key_of("client")})
        cluster.ends()
    [result] = lines()
    assert (result["passed"], [one["decision"] for one in result["rounds"]]) == (True, ["accept", "done"])
    assert result["judge_usage"]["calls"] and result["driver_usage"]["calls"] == 2 and log(result).startswith("19\n")
    keys = {
        request.body["model"]: request.headers["authorization"].removeprefix("Bearer ") for request in upstream.requests
    }
    assert keys == {"m": key_of("a"), "driver": key_of("a"), "judge": key_of("judge")}
    assert b"TEAM_TOKEN" in heard and b"It shows." in heard and b"sk-made-up" not in heard and b"token-of" not in heard
    meta = json.loads(Path("run/run_meta.json").read_text())
    assert meta["driver"]["name"] == "driver" and meta["tasks"]["calc"]["judges"][0]["name"] == "judge"


def _tap(server, port, heard):
    def carry(source, sink):
        with suppress(OSError), sink:
            while data := source.recv(1 << 20):
                heard.extend(data)
                sink.sendall(data)

    with suppress(OSError):
        while True:
            ends = server.accept()[0], socket.create_connection(("127.0.0.1", port))
            for pair in (ends, ends[::-1]):
                threading.Thread(target=carry, args=pair, daemon=True).start()
