import json
import os
import pty
import shutil
import signal
import subprocess
import threading
import time
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from support.command import TRIALBOX, files_holding
from support.platform import EMAIL, KEY, PASSWORD, Platform, certificate
from trialbox.cli.main import trialbox

SUBMIT = ("submit", "my agent.zip", "--task", "ticketbooking")
STEPS = ("login", "listing", "upload", "create", "start")
AGENT = {"main.py": "print()", "requirements.txt": ""}


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(time, "sleep", (asked := []).append)
    return asked


@pytest.fixture
def platform(paths, monkeypatch, tmp_path, pauses):
    pack()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Platform(paths) as server:
        given = {"URL": server.url, "EMAIL": EMAIL, "PASSWORD": PASSWORD, "API_KEY": KEY}
        for name, value in given.items():
            monkeypatch.setenv(f"ARCBENCH_{name}", value)
        for name in ("HOME", "XDG_STATE_HOME"):
            monkeypatch.setenv(name, str(tmp_path / "home"))
        monkeypatch.setenv("SSL_CERT_FILE", str(paths[0]))
        yield server


def pack(files=AGENT):
    with zipfile.ZipFile("my agent.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def arc(*arguments, status=0):
    done = CliRunner().invoke(trialbox, ["arc", *arguments], catch_exceptions=False)
    assert done.exit_code == status, done.output
    assert KEY not in done.output and PASSWORD not in done.output
    return done


def spawn(**options):
    return subprocess.Popen([*TRIALBOX, "arc", *SUBMIT], stdout=subprocess.PIPE, text=True, **options)


def turn_away(platform, status=429):
    """As the newest platform does: the run is used up."""

    def mishap(_):
        list(platform.runs.values())[-1].update(status="FAILED", failure_reason="No room")
        return status, "No room", [("retry-after", "30")]

    return mishap


def test_a_submission(platform):
    done = arc(*SUBMIT, "--model", "some-model")
    assert platform.calls == list(STEPS)
    assert done.stdout == f"Run {platform.paid[0]} of ticketbooking: RUNNING\n"
    (form,) = platform.uploads.values()
    assert form.pop("original_filename").endswith(".zip")
    assert form == {
        "requirement_id": "ticketbooking",
        "runtime": "python",
        "catalog": "playground",
        "agent_source": "upload",
        "display_name": "my agent",
        "model": "some-model",
        "model_name": "some-model",
        "api_key": KEY,
        "file": Path("my agent.zip").read_bytes(),
    }
    assert files_holding(platform.paid[0], "home")
    assert not any(files_holding(secret, "home") for secret in (KEY, "with spaces", "s3ss10n"))


def test_a_competition_has_one_submission_for_its_tasks(platform):
    pack({"agent/index.ts": "", "agent/package.json": "{}"})
    for task in ("smoke--counter", "smoke--dice"):
        arc(*SUBMIT, "--task", task)
    (form,) = platform.uploads.values()
    assert (form["catalog"], form["competition_id"], form["runtime"]) == ("competition", "smoke", "typescript")
    assert "requirement_id" not in form
    arc(*SUBMIT, "--task", "smoke--counter", "--model", "other")
    arc(*SUBMIT, "--task", "smoke--cards")  # Its submission is no longer the latest.
    tasks = [platform.runs[run]["requirement_id"].removeprefix("smoke--") for run in platform.paid]
    assert tasks == ["counter", "dice", "counter", "cards"]


@pytest.mark.parametrize("lists_runs", [True, False])
@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(
    "mishap",
    [
        lambda act: None,
        lambda act: act() and None,
        lambda act: act() and (504, b"<html>Gateway Timeout"),
        lambda act: act() and (200, b'{"cut'),
        lambda act: (429, "Slow down"),
    ],
    ids=["lost request", "lost reply", "504", "cut reply", "429"],
)
def test_no_mishap_starts_a_second_run(platform, step, mishap, lists_runs):
    platform.mishaps[step], platform.lists_runs = [mishap], lists_runs
    outputs = [arc(*SUBMIT).stdout for _ in range(2)]
    (run,) = platform.paid
    assert outputs == [f"Run {run} of ticketbooking: RUNNING\n"] * 2


@pytest.mark.parametrize("step", ["upload", "create", "start"])
def test_nor_does_a_crash(platform, step):
    platform.lists_runs = False
    platform.mishaps[step] = [lambda act: act() and process.kill()]
    with spawn() as process:
        assert process.wait() == -signal.SIGKILL
    arc(*SUBMIT)
    assert len(platform.paid) == 1


def test_nor_do_two_at_once(platform):
    platform.lists_runs = False
    platform.mishaps["upload"] = [lambda act: threading.Event().wait(1) or act()]
    outputs = {process.communicate()[0] for process in (spawn(), spawn())}
    (run,) = platform.paid
    assert outputs == {f"Run {run} of ticketbooking: RUNNING\n"}


def test_nor_does_a_retry_on_a_new_machine(platform):
    platform.mishaps["start"] = [lambda act: act() and None]
    arc(*SUBMIT)
    platform.create(platform.runs[platform.paid[0]])[1]["run"]["created_at"] = "0"  # Made, and never started.
    shutil.rmtree("home")
    shutil.copy("my agent.zip", "renamed.zip")
    assert "--attempt 2" in arc("submit", "renamed.zip", *SUBMIT[2:]).stderr
    assert len(platform.paid) == 1


def test_nor_does_a_long_outage_or_another_spelling(platform):
    platform.lists_runs = False
    platform.mishaps = {"start": [lambda act: act() and None], "read": [lambda act: (503, "Down")] * 5}
    assert "Run the same command again" in arc(*SUBMIT, status=1).stderr
    arc(*SUBMIT, "--url", platform.url.removesuffix("api").replace("https", "HTTPS"), "--name", "other")
    assert len(platform.paid) == 1


@pytest.mark.parametrize("status", ["FAILED", "CANCELLED", None])
def test_nor_does_a_run_that_failed_or_was_deleted(platform, status):
    platform.mishaps["start"] = [lambda act: (429, "Slow down")]
    arc(*SUBMIT)
    (run,) = platform.paid
    platform.runs[run].update(status=status, started_at=None) if status else platform.runs.clear()
    assert (status or "DELETED") in arc(*SUBMIT, status=1).stdout
    assert platform.paid == [run]


@pytest.mark.parametrize("words", ["Submission is already running or completed", "Conflict"])
def test_a_start_that_was_overtaken_is_a_start(platform, words):
    platform.mishaps["start"] = [lambda act: act() and (409, words)]
    assert arc(*SUBMIT).stdout == f"Run {platform.paid[0]} of ticketbooking: RUNNING\n"


def test_a_run_that_was_accepted_is_not_started_again_while_it_waits(platform):
    arc(*SUBMIT)
    platform.runs[platform.paid[0]]["status"] = "PENDING"
    arc(*SUBMIT)
    assert platform.calls.count("start") == 1


def test_another_run_is_asked_for_by_number(platform):
    platform.mishaps["start"] = [lambda act: (403, "Only the leader may")]
    arc(*SUBMIT, status=2)
    assert "The next is --attempt 1" in arc(*SUBMIT, "--attempt", "2", status=2).stderr
    outputs = [arc(*SUBMIT, "--attempt", number).stdout.split()[1] for number in "1221"]
    shutil.rmtree("home")
    outputs += [arc(*SUBMIT, "--attempt", number).stdout.split()[1] for number in "22"]
    first, second = platform.paid
    assert outputs == [first, second, second, first, second, second]


def test_a_run_that_was_turned_away_is_replaced(platform, pauses):
    platform.mishaps["start"] = [turn_away(platform), turn_away(platform, 409)]
    assert "409: No room" in arc(*SUBMIT, status=2).stderr
    assert (pauses, platform.paid) == ([30], [])
    assert arc(*SUBMIT).stdout == arc(*SUBMIT).stdout
    assert (len(platform.uploads), len(platform.runs), len(platform.paid)) == (1, 3, 1)


def test_a_damaged_record_stops_it(platform):
    arc(*SUBMIT)
    next(Path("home").rglob("*.json")).write_text("{")
    assert "is damaged" in arc(*SUBMIT, status=2).stderr
    assert len(platform.paid) == 1


def test_status(platform):
    assert "Name a run" in arc("status", status=2).stderr
    arc(*SUBMIT)
    (run,) = platform.paid
    tests = [
        {"name": "REQ-1: up", "status": "passed", "passed": True},
        {"name": "REQ-2: down", "status": "timedOut", "passed": False, "error": f"\x1b[2JNo {KEY}\nmore"},
    ]
    ending = {"status": "PASSED", "score": 50.0, "passed_count": 1, "failed_count": 1, "tests": tests}
    ending |= {"token_count": 35668, "token_cost_usd": 0.026695, "token_cost_currency": "CNY", "can_cancel": False}
    platform.mishaps["read"] = [lambda act: act(), lambda act: None, lambda act: platform.runs[run].update(ending)]
    assert arc("status", "--wait").stdout.splitlines() == [
        f"Run {run} of ticketbooking: PASSED (the evaluation finished)",
        "Tests: 1 of 2 passed, score 50.0",
        "Tokens: 35,668",
        "Cost: 0.0267 CNY",
        "Not passed: REQ-2: down (timedOut): \\x1b[2JNo [key]",
    ]
    tests.pop()
    assert json.loads(arc("status", run, "--json").stdout) == platform.runs[run]
    assert "Run not found" in arc("status", "0123456789ab", status=2).stderr
    assert "not a run's id" in arc("status", "../submissions", status=2).stderr


@pytest.mark.parametrize(
    "name, value, message",
    [
        ("ARCBENCH_URL", "", "There is no default"),
        ("ARCBENCH_URL", "http://{}/api", "must begin with https://"),
        ("ARCBENCH_URL", "https://me:word@{}/api", "no user name"),
        ("ARCBENCH_URL", "https://{}/other", "404: Not Found"),
        ("ARCBENCH_PASSWORD", "", "set ARCBENCH_PASSWORD"),
        ("ARCBENCH_PASSWORD", "wrong", "401: Incorrect password"),
        ("ARCBENCH_API_KEY", "", "set ARCBENCH_API_KEY"),
        ("SSL_CERT_FILE", "", "CERTIFICATE_VERIFY_FAILED"),
    ],
)
def test_bad_settings(platform, monkeypatch, name, value, message):
    monkeypatch.setenv(name, value.format(f"127.0.0.1:{platform.server_port}"))
    assert message in arc(*SUBMIT, status=2).stderr
    assert platform.calls == ["login"] * (value == "wrong")


@pytest.mark.parametrize(
    "files, message",
    [
        ({"main.py": ""}, "must include requirements.txt"),
        (AGENT | {"account.txt": ""}, "account.txt"),
        (AGENT | {"settings.py": f"KEY = '{KEY}'"}, "settings.py"),
    ],
)
def test_a_bad_zip_is_not_sent(platform, files, message):
    pack(files)
    assert message in arc(*SUBMIT, status=2).stderr
    assert not platform.calls


def test_secrets_follow_no_redirect_and_are_not_echoed(platform):
    platform.mishaps["login"] = [lambda act: (307, "", [("location", f"{platform.url}/auth/login")])]
    assert "not followed" in arc(*SUBMIT, status=2).stderr
    assert platform.calls == ["login"]
    problem = {"loc": ["body", "runtime"], "msg": f"Not for {KEY} or {PASSWORD}", "input": "all the form"}
    platform.mishaps["upload"] = [lambda act: (422, [problem])]
    assert arc(*SUBMIT, status=2).stderr.endswith("422: runtime: Not for [key] or [key]\n")


def test_a_terminal_is_asked(platform, monkeypatch):
    platform.is_verified = False
    assert "not verified" in arc(*SUBMIT, status=2).stderr
    for name in ("EMAIL", "PASSWORD", "API_KEY"):
        monkeypatch.delenv(f"ARCBENCH_{name}")
    ours, theirs = pty.openpty()
    screen = b""
    with spawn(stdin=theirs, stderr=theirs, start_new_session=True) as process:
        os.close(theirs)
        for question, answer in {b"keep:": KEY, b"Email:": EMAIL, b"Password:": PASSWORD, b".com:": "424242"}.items():
            while question not in screen:
                screen += os.read(ours, 1000)
            os.write(ours, f"{answer}\n".encode())
        assert process.communicate()[0] == f"Run {platform.paid[0]} of ticketbooking: RUNNING\n"
    os.close(ours)
    assert EMAIL.encode() in screen and KEY.encode() not in screen and PASSWORD.encode() not in screen


@pytest.mark.parametrize("address", ["http://models.invalid/v1", "https://me:word@models.invalid", "models.invalid"])
def test_the_platform_is_not_told_to_send_the_key_in_clear(platform, address):
    assert "https://" in arc("submit", "my agent.zip", "--task", "t", "--base-url", address, status=2).output
