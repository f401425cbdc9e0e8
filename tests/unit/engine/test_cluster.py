"""The parts of --cluster that need no cluster."""

import io
import ssl
import tarfile
from pathlib import Path

import dask.config
import pytest

import trialbox
from support import files
from support.cluster import certificates
from trialbox import assets
from trialbox.core.errors import InputError
from trialbox.core.results import Fault, Slot, TrialResult
from trialbox.core.sandbox import Isolation
from trialbox.core.shipment import Blob, Shipment
from trialbox.core.usage import Usage
from trialbox.engine.cluster import briefing
from trialbox.engine.cluster.address import checked
from trialbox.engine.cluster.away import Away
from trialbox.engine.cluster.boxes import Inbox
from trialbox.engine.cluster.crew import name_for
from trialbox.engine.cluster.messages import Brief, Piece, Setting, edition
from trialbox.engine.cluster.purse import Purse
from trialbox.engine.cluster.queues import Queues
from trialbox.engine.pairs import APART, Pairs
from trialbox.engine.plan import shuffled_plan
from trialbox.engine.selection import select
from trialbox.gateway.allowance import Budget
from trialbox.settings import Settings, load_settings
from trialbox.store.folder import RunFolder, trial_path

SLOT = Slot(task="t", agent="a", model=None, repeat=0, order=0)
TRIAL, RUN, KEY = trial_path(SLOT), "0" * 16, "sk-made-up-7a2b8d4f60-7a2b8d4f60-7a2b"
FLOOR = Isolation.without(("cpu",), backend="bwrap", version="1", machine="x86_64", cpus=2, memory_mb=4096)


@pytest.mark.parametrize(
    "address, problem",
    [
        ("tcp://192.0.2.1:8786", "needs TLS"),
        ("scheduler.invalid:8786", "needs TLS"),
        ("127.0.0.1.invalid:8786", "needs TLS"),
        ("tcp://0.0.0.0:8786", "needs TLS"),
        ("tls://scheduler.invalid:8786", "needs certificates"),
        ("tcp://127.0.0.1:1@scheduler.invalid:8786", "give the scheduler's address"),
        ("ws://127.0.0.1:8786", "give the scheduler's address"),
        ("127.0.0.1", "give the scheduler's address"),
        ("127.0.0.1:port", "give the scheduler's address"),
    ],
)
def test_an_address_is_refused(address, problem):
    with pytest.raises(InputError, match=problem):
        checked(address)


def test_loopback_needs_no_tls_and_tls_is_verified():
    given = ("localhost:1", "tcp://127.0.0.1:1/", "[::1]:1")
    assert [checked(one)[0] for one in given] == ["tcp://localhost:1", "tcp://127.0.0.1:1", "tcp://[::1]:1"]
    certificates("tls")
    tls = {"ca-file": "tls/cert.pem", "client.cert": "tls/cert.pem", "client.key": "tls/key.pem"}
    with dask.config.set({f"distributed.comm.tls.{name}": file for name, file in tls.items()}):
        assert checked("tls://scheduler.invalid:8786")[1]["ssl_context"].verify_mode == ssl.CERT_REQUIRED


def brief(host=(), task=None, **flags):
    settings = load_settings({"agent": ["basic"], "model": ["openai/m"], **flags})
    shipment = Shipment(machine="x86_64", recipe="", images={}, files=Blob(digest="0" * 64, size=0))
    made = briefing.brief_of(RUN, select([task or files.task()], settings), settings, dict(host), FLOOR, shipment)
    return Brief.model_validate_json(made.model_dump_json()), settings


def test_a_worker_takes_the_runs_settings_and_keeps_its_own():
    flags = {"price": "1,2,3", "top_p": 0.5, "allow_host": ["*.example.org"], "judge": "j", "backend": "docker"}
    told, client = brief(models={"lab": {"model": "openai/x", "price": "4,5,6"}}, jobs=99, **flags)
    own = Settings(backend="bwrap", jobs=3, temperature=2, allow_host=["other.example.org"])
    assert dict(briefing.settings_for(told, own)) == dict(client) | {"backend": "bwrap", "jobs": 3}


def test_a_setting_is_the_clients_unless_it_is_about_the_machine():
    told, client = brief(retries=0, max_cost=2, debian_image="debian:12", env_allow=["TEAM"], out="there")
    own = Settings(retries=5, time_limit=1, rootfs="own.tar", mcp_servers={"own": {"command": ["own"]}})
    assert dict(briefing.settings_for(told, own)) == dict(client) | {"out": None}
    assert str(Path.cwd()) not in str(told.choices)


@pytest.mark.parametrize("name", ["BENCHMARK_JUDGE_MODEL", "BENCHMARK_JUDGE_BASE_URL"])
def test_a_workers_variables_may_name_a_judge_and_not_replace_one(name):
    task = files.task(changes={"task.toml": '[[graders]]\nkind = "llm"\nrubric = "It must add."\n'})
    same = {"BENCHMARK_JUDGE_MODEL": "j", "BENCHMARK_JUDGE_BASE_URL": "http://127.0.0.1:1/v1"}
    told, _ = brief(task=task, judge={"model": "j", "base_url": "http://127.0.0.1:1/v1"})
    assert briefing.variables_for(told, same) == same == briefing.variables_for(brief(task=task)[0], same)
    with pytest.raises(InputError, match=f"its {name} would replace"):
        briefing.variables_for(told, same | {name: "other"})


def test_workers_must_give_an_agent_the_same_variables():
    has, lacks = (Setting(routes={}, driver=None, judges={}, roots=(), passed=names) for names in (["TEAM"], []))
    assert "TEAM" in has.difference_from(lacks) and "TEAM" in lacks.difference_from(has)
    assert not has.difference_from(has)


@pytest.mark.parametrize(
    "name, matters", [("code/probe.cjs", True), ("adapters/a/run.sh", True), ("code/__pycache__/a.pyc", False)]
)
def test_the_edition_covers_all_that_a_worker_uses_its_own_copy_of(name, matters, monkeypatch):
    monkeypatch.setattr(trialbox, "__file__", "code/__init__.py")
    monkeypatch.setattr(assets, "ADAPTERS", Path("adapters"))
    before = edition.__wrapped__()
    files.write(".", {name: "changed"})
    assert (edition.__wrapped__() != before) == matters


def test_the_clients_address_for_a_provider_goes_along_and_its_key_does_not():
    host = {"OPENAI_API_BASE": "http://127.0.0.1:1/v1", "OPENAI_API_KEY": KEY, "OTHER_BASE_URL": "http://secret"}
    told, _ = brief(host)
    assert briefing.variables_for(told, {"OPENAI_API_KEY": "own"}) == {
        "OPENAI_API_KEY": "own",
        "OPENAI_BASE_URL": "http://127.0.0.1:1/v1",
    }
    with pytest.raises(InputError, match="may be for another server"):
        briefing.variables_for(told, {"OPENAI_API_BASE": "http://127.0.0.1:2/v1"})


@pytest.mark.parametrize("flags", [{"api_key_env": KEY}, {"agents": {"basic": {"env": {"TOKEN": KEY}}}}])
def test_a_key_among_the_settings_is_not_sent(flags):
    with pytest.raises(InputError, match="key") as caught:
        brief({"OPENAI_API_KEY": KEY}, **flags)
    assert KEY not in str(caught.value)


def test_another_processor_or_weaker_isolation_is_refused():
    told, facts = brief()[0], FLOOR.model_dump(exclude={"enforced", "not_enforced"})
    briefing.require_fit(told, Isolation.without((), **facts))
    with pytest.raises(InputError, match="is aarch64, and the run's is x86_64"):
        briefing.require_fit(told, FLOOR.model_copy(update={"machine": "aarch64"}))
    with pytest.raises(InputError, match="does not enforce memory, and"):
        briefing.require_fit(told, Isolation.without(("memory", "cpu"), **facts))


def test_a_block_stays_with_its_worker_and_moves_as_one():
    queues, plan = Queues(), shuffled_plan("xy", [(name, None) for name in "abc"], 1, 0)
    for slot in plan:
        queues.add(slot)
    assert [queues.take("one"), queues.take("two"), queues.take("three")] == [plan[0], plan[3], None]
    queues.add(plan[0])
    queues.keep_only({"two", "three", "four"})
    taken = [queues.take(name) for name in ("three", "four", "three", "three", "three", "two")]
    assert taken == [plan[0], None, plan[1], plan[2], None, plan[4]]


def test_a_score_from_another_place_is_flagged_once_also_after_a_kill():
    pairs = Pairs(folder := RunFolder(Path("run")))

    def ends(agent, worker, **more):
        record = folder.next_attempt(SLOT.model_copy(update={"agent": agent}))
        folder.save(record := record.model_copy(update={"worker": worker, **more}))
        return record

    pairs.see(ends("e", "lost", fault=Fault(owner="runner", message="lost")))
    seen = [pairs.see(ends(*one)).flags for one in (("d", "home"), ("a", None), ("b", "home"))]
    ends("c", "other")
    Pairs(folder)
    assert seen == [(), (APART,), ()] and [one.flags for one in folder.results()] == [(APART,), (), (APART,), (), ()]


def test_a_name_that_returns_on_another_machine_is_another_worker():
    small, large = FLOOR.model_copy(update={"cpus": 1}), FLOOR.model_copy(update={"cpus": 64})
    known = {"0": FLOOR, "0 (2)": small}
    assert [name_for("0", one, known) for one in (FLOOR, small, large)] == ["0", "0 (2)", "0 (3)"]


def test_calls_wait_for_the_budget_and_a_lost_workers_are_charged():
    purse, most = Purse(budget := Budget(3, 0)), Usage(calls=1, cost_usd=9)
    purse.count("ticket", Usage(calls=1, cost_usd=1), dearest=1)
    purse.see("one", {"a": most, "b": most})
    purse.see("two", {"c": most, "d": most})
    assert purse.decide() == {"one", "two"} and (purse.answers("one"), purse.answers("two")) == (
        {"a": True},
        {"c": True},
    )
    purse.write_off("one")
    purse.count("ticket", Usage(calls=2, cost_usd=2))
    purse.see("two", {"d": most})
    assert (budget.spent, purse.decide(), purse.answers("two")) == (3, {"two"}, {"d": False})


def test_a_blob_that_does_not_match_its_digest_is_not_kept():
    Path("cluster/blobs").mkdir(parents=True)
    inbox = Inbox(Path(), lambda: inbox.put(Piece(run=RUN, name="a" * 64, offset=0), b"other"))
    with pytest.raises(InputError, match="did not arrive"):
        inbox.fetch("a" * 64)
    assert not [path for path in Path("cluster/blobs").iterdir() if path.suffix != ".lock"]


def result(number=2, **changes):
    earlier = [{"folder": f"{TRIAL}/{one}", "fault": None, "usage": {}} for one in range(1, number)]
    values = {**dict(SLOT), "folder": f"{TRIAL}/{number}", "earlier_attempts": earlier, "passed": True, "worker": "lie"}
    return TrialResult(**values | changes).model_dump_json().encode()


def send_back(*members, ungraded=False):
    """To a trial whose first attempt had a fault."""
    Path("run").mkdir()
    away = Away(folder := RunFolder(Path("run")))
    folder.save(folder.next_attempt(SLOT).model_copy(update={"fault": Fault(owner="provider", message="down")}))
    if ungraded:
        folder.save_ungraded(folder.next_attempt(SLOT))
    handover = away.hand_over(RUN, "w", SLOT, 0)
    with tarfile.open(away.file(handover, ".back"), "w") as archive:
        for name, content in members:
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                archive.addfile(member)
            else:
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return away.take_back(handover)


def test_saved_work_is_not_replaced_by_a_part_of_it():
    with pytest.raises(InputError, match="lacks the work"):
        send_back((f"{TRIAL}/2/changes.tar.gz", b"cut sh"), ungraded=True)
    assert Path(f"run/{TRIAL}/2/ungraded.json").exists()


def test_a_result_is_stamped_with_its_worker():
    taken = send_back((f"{TRIAL}/2/result.json", result()), (f"{TRIAL}/2/grader-1/é.png", b"x"))
    assert taken.worker == "w" and RunFolder(Path("run")).results() == [taken]
    assert Path("run", taken.folder, "grader-1/é.png").read_bytes() == b"x" and not any(Path("run/away").iterdir())


@pytest.mark.parametrize(
    "name, content",
    [
        ("../escaped", b""),
        ("{here}/escaped", b""),
        (f"{TRIAL}/2/../../../../../../escaped", b""),
        ("run_meta.json", b""),
        ("trials/other/1/result.json", result()),
        (f"{TRIAL}/1/result.json", result(1)),
        (f"{TRIAL}/2/stdout.log", "../../../../escaped"),
        (f"{TRIAL}/2/stderr.log/below", b""),
        (f"{TRIAL}/2/stderr.log", b"twice"),
        (f"{TRIAL}/2/{'long' * 100}", b""),
        (f"{TRIAL}/2/calls.jsonl/below", b""),
        (f"{TRIAL}/2/result.json", b"{"),
        (f"{TRIAL}/2/result.json", result(agent="rival")),
        (f"{TRIAL}/2/result.json", result(folder="../escaped")),
        (f"{TRIAL}/2/ungraded.json", result(folder="../escaped")),
        (f"{TRIAL}/4/result.json", result(4)),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_what_a_worker_sends_back_stays_in_its_trials_folder(name, content):
    with pytest.raises(InputError):
        send_back((f"{TRIAL}/2/stderr.log", b""), (name.format(here=Path.cwd()), content))
    kept = {path.as_posix() for path in Path().rglob("*") if path.is_file() and "away" not in path.parts}
    assert kept == {f"run/{TRIAL}/1/result.json"} and RunFolder(Path("run")).results()[0].fault
