"""A driver model takes real agents through their rounds."""

import json
import re
import shutil
import subprocess
import threading
import time
from itertools import pairwise
from pathlib import Path

import pytest

from support import files
from support.atif import tool_results, transcript
from support.command import TRIALBOX, by_agent, files_holding, lines, log, run, trialbox
from support.driving import decision, said, saying, schema_of, serve
from trialbox import assets
from trialbox.core.tree import read_tree
from trialbox.gateway.scripted import commands_that_write

MARKER = "marker-7c1e5a90"
EXAMPLES = Path(__file__).parents[2] / "examples"
OTHERS = ("codex", "opencode", "gemini", EXAMPLES / "opencode-acp")
AGENTS = ("kimi", "claudecode", *(pytest.param(agent, marks=pytest.mark.proof) for agent in OTHERS))


def project():
    """hello-world, with a marker in each file of its pack. Returns the command that solves it."""
    for name in ("hello-world", "hello-world-validate"):
        shutil.copytree(assets.DATASETS / "projects" / name, Path("set", name))
    pack = Path("set/hello-world-validate")
    [solve] = commands_that_write(read_tree(pack / "solution"))
    for path in (pack / "manifest.toml", *pack.rglob("*.py")):
        path.write_text(f"{path.read_text()}\n# {MARKER}\n")
    checklist = pack / "requirement-checklist.md"
    checklist.write_text(f"{checklist.read_text().rstrip()} {MARKER}\n")
    return solve


def stages(*moves):
    """Each move is made once the words before it have been said. In a new conversation, the first comes again."""
    return lambda text: [move for words, move in moves if words in text]


def talker(script=""):
    return files.agent("talker", f"cat >>told.txt; {script}", 'follow_up = ["again"]')


@pytest.mark.parametrize("agent", AGENTS)
def test_a_plan_is_sent_back_and_accepted_and_an_early_stop_goes_on(any_backend, scripted, upstream, agent):
    def driver(question, shown):
        if question == "plan_review":
            return decision("accept") if len(shown["rounds"]) > 1 else decision("revise", "NAME-THE-FILES")
        return decision("done") if len(shown["changes"]) > 1 else decision("continue", "HALF-IS-MISSING")

    script = stages(
        ("Work in two", "echo one"),
        ("NAME-THE-FILES", "echo two"),
        ("is accepted", "echo three >>half.txt"),
        ("HALF-IS-MISSING", project()),
    )
    options = (*serve(upstream, scripted, script, driver), "--max-steps", 8, "--max-cost", 0.9)
    [result] = run(any_backend, "set", agent, options=options)
    assert (result["passed"], result["stop"]) == (True, "finished")
    assert [one["decision"] for one in result["rounds"]] == ["revise", "accept", "continue", "done"]
    assert (result["usage"]["calls"], result["driver_usage"]["calls"]) == (8, 4)
    assert result["usage"]["input_tokens"] < 900_000 < result["driver_usage"]["input_tokens"]
    document = transcript(result)
    assert "subagent_trajectories" not in document and len(tool_results(document)) == 4
    assert "You supervise" not in json.dumps(document)
    asked = [request for request in upstream.requests if schema_of(request) == "plan_review"]
    assert "PLAN-OR-REPORT" in said(asked[0]) and asked[0].body["temperature"] == 0
    assert {schema_of(request) for request in upstream.requests if MARKER in json.dumps(request.body)} == {"review"}
    assert schema_of(upstream.requests[-1]) == "review" and not list(Path("run").rglob("checkpoints"))
    assert json.loads(Path("run", result["folder"], "assessment.json").read_text())["checklist_driver_review"]
    upstream.requests.clear()
    assert "Changed: 0" in trialbox("regrade", "run").stdout
    assert {request.body["model"] for request in upstream.requests} == {"driver"}
    assert "review" in map(schema_of, upstream.requests) and lines()[0]["rounds"] == result["rounds"]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_run_killed_in_its_second_round_resumes_there(any_backend, scripted, upstream, agent):
    reached, killed = threading.Event(), threading.Event()
    script = stages(
        ("Work in two", "echo first >>rounds.txt"),
        ("is accepted", "echo second >>rounds.txt"),
        ("is accepted", files.FIX),
    )
    options = serve(
        upstream, scripted, script, lambda question, _: decision("accept" if "plan" in question else "done")
    )
    answer = upstream.override

    def stalling(request):
        if "echo second" in said(request) and not killed.is_set():
            reached.set()
            killed.wait(120)
            return 500, {}
        return answer(request)

    upstream.override = stalling
    argv = [*TRIALBOX, "run", files.task(), "--agent", agent, "--backend", any_backend, "--out", "run", *options]
    with subprocess.Popen(argv) as runner:
        was_reached = reached.wait(600)
        runner.kill()
    killed.set()
    assert was_reached
    upstream.requests.clear()
    trialbox("resume", "run")
    [result] = lines()
    assert [schema_of(request) for request in upstream.requests if schema_of(request)] == ["work_review"]
    subjects = [said(request) for request in upstream.requests if request.body.get("tools")]
    assert len(subjects) == 3 and all("echo first" in text and "is accepted" in text for text in subjects)
    assert (result["passed"], result["usage"]["calls"], result["driver_usage"]["calls"]) == (True, 5, 2)
    assert (result["carried_usage"]["calls"], result["earlier_attempts"][0]["usage"]["calls"]) == (2, 3)
    assert "+first\n+second\n" in trialbox("export", "run", "--patch").stdout
    document = transcript(result)
    assert "subagent_trajectories" not in document and sum("metrics" in step for step in document["steps"]) == 5
    # Gemini CLI sends its first message again with a new list of files, and that is marked as a copy.
    assert (
        sum("Work in two" in str(step["message"]) and "is_copied_context" not in step for step in document["steps"])
        == 1
    )


def test_what_a_jsonl_agent_left_running_stands_still_while_the_driver_thinks(any_backend, scripted, upstream):
    def driver(question, _):
        time.sleep(0.5 * (question == "plan_review"))
        return decision("accept" if question == "plan_review" else "done")

    ticker = "(while :; do date +%s.%N >>ticks; sleep 0.02; done) >/dev/null 2>&1 & sleep 0.1"
    options = serve(upstream, scripted, stages(("Work in two", ticker), ("is accepted", "sleep 0.1")), driver)
    [result] = run(any_backend, files.task(), EXAMPLES / "jsonl-python", options=options)
    ticks = list(map(float, re.findall(r"(?m)^\+(\d+\.\d+)$", log(result, "changes.diff"))))
    assert max(later - earlier for earlier, later in pairwise(ticks)) >= 0.5


def test_malformed_replies_are_retried_and_then_a_fault_from_which_the_trial_goes_on(any_backend, scripted, upstream):
    options = serve(upstream, scripted, lambda _: [], lambda *_: saying("Looks fine to me."))
    agent = talker(f"{files.ASK}; {files.ASK}; {files.FIX}")
    answer = upstream.override
    upstream.override = lambda request: answer(request) if request.body.get("messages") else None
    [result] = run(any_backend, files.task(), agent, options=(*options, "--max-steps", 3), status=1)
    assert (result["passed"], result["fault"]["owner"], result["driver_usage"]["calls"]) == (None, "provider", 3)
    assert "the driver does not answer in the schema" in result["fault"]["message"]
    upstream.override = lambda request: schema_of(request) and decision("accept")
    trialbox("resume", "run")
    [result] = lines()
    assert (result["passed"], result["stop"], result["usage"]["calls"]) == (True, "step_limit", 3)
    assert result["driver_usage"]["calls"] == 4
    assert trialbox("export", "run", "--patch").stdout.count("Work in two") == 1


def test_a_trial_that_goes_on_after_its_last_round_keeps_its_answer(any_backend, scripted, upstream):
    """Its home holds a sparse file that would not fit in there again, and its workspace a name that is not UTF-8."""
    grader = '[[graders]]\nkind = "answer"\nequals = "ALL-DONE"\n[limits]\nscratch_mb = 8\n'
    task = files.task(changes={"task.toml": grader, "solution/calc.py": None})
    agent = talker("truncate -s 9M ~/big; touch $'\\xff'; echo ALL-DONE")
    replies = {"plan_review": decision("accept"), "work_review": saying("Fine.")}
    options = serve(upstream, scripted, lambda _: [], lambda question, _: replies[question])
    run(any_backend, task, agent, options=options, status=1)
    assert "\\udcff" not in said(upstream.requests[-1])
    replies["work_review"] = decision("done")
    trialbox("resume", "run")
    [result] = lines()
    assert (result["passed"], result["driver_usage"]["calls"]) == (True, 5)
    assert [step["source"] for step in transcript(result)["steps"]] == ["user", "agent"] * 2


@pytest.mark.proof
def test_a_fault_in_the_review_loses_neither_the_rounds_nor_their_usage(any_backend, scripted, upstream):
    agent = talker(project())
    options = serve(
        upstream, scripted, lambda _: [], lambda question, _: decision("accept" if "plan" in question else "done")
    )
    answer = upstream.override
    upstream.override = lambda request: saying("No.") if schema_of(request) == "review" else answer(request)
    [before] = run(any_backend, "set", agent, options=options, status=1)
    upstream.override = answer
    trialbox("resume", "run")
    [result] = lines()
    assert (before["fault"]["owner"], result["passed"]) == ("grader", True)
    assert (len(result["rounds"]), result["driver_usage"]["calls"]) == (2, 2)


@pytest.mark.proof
def test_a_round_that_a_short_outage_ended_is_a_fault_and_not_graded(any_backend, scripted, upstream):
    options, statuses = serve(upstream, scripted, lambda _: [], lambda *_: decision("accept")), []

    def failing(request):
        """The agent's call, and then the one that asks whether the server still works."""
        statuses.extend([] if request.body.get("messages") else [401, 400])
        return (statuses.pop(), {"error": {"message": "no"}}) if statuses else None

    upstream.override = failing
    [result] = run(any_backend, files.task(), talker(f"{files.ASK}; true"), options=options, status=1)
    assert (result["passed"], result["fault"]["owner"]) == (None, "provider")


def test_rounds_are_bounded_and_the_drivers_time_is_not_the_agents(any_backend, scripted, upstream):
    def driver(question, _):
        time.sleep(0.8)
        return decision("revise" if "plan" in question else "continue", "MORE")

    options = (
        *serve(upstream, scripted, lambda _: [], driver),
        "--plan-rounds",
        2,
        "--work-rounds",
        3,
        "--time-limit",
        3,
    )
    results = by_agent(run(any_backend, files.task(), talker(), "oracle", options=options))
    rounds = [(one["phase"], one["decision"]) for one in results["talker"]["rounds"]]
    assert rounds == [*[("plan", "revise")] * 2, *[("work", "continue")] * 2, ("work", None)]
    assert (results["talker"]["stop"], results["oracle"]["rounds"]) == ("finished", [])


def test_an_agent_cannot_make_a_fault_by_writing_more_than_the_driver_takes(any_backend, scripted, upstream):
    def driver(question, shown):
        if len(json.dumps(shown)) > 20_000 or "FILTERED" in json.dumps(shown["rounds"][1:]):
            return 400, {"error": {"message": "maximum context length exceeded", "code": "context_length_exceeded"}}
        assert "more characters, not shown" in shown["rounds"][0]["report"] and shown["changed_files_not_shown"]
        return decision("accept" if "plan" in question else "done")

    agent = talker("echo FILTERED; seq 99999 | tee big; for n in $(seq 300); do seq 300 >f$n; done")
    [result] = run(any_backend, files.task(), agent, options=serve(upstream, scripted, lambda _: [], driver))
    assert (result["passed"], len(result["rounds"])) == (False, 2)


def test_both_models_come_from_dotenv_each_with_its_own_key(any_backend, scripted, upstream):
    serve(upstream, scripted, lambda _: [], lambda question, _: decision("accept" if "plan" in question else "done"))
    values = {"MODEL": "{}-model", "BASE_URL": upstream.url, "API_KEY": "sk-made-up-{}"}
    text = "".join(
        f"BENCHMARK_{who}_{key}={value.format(who)}\n" for who in ("SUBJECT", "DRIVER") for key, value in values.items()
    )
    files.write(".", {".env": text})
    run(any_backend, files.task(), talker(files.ASK.replace("b'{}'", """b'{\\"messages\\": []}'""")))
    keys = {request.body["model"]: request.headers["authorization"] for request in upstream.requests}
    assert keys == {f"{who}-model": f"Bearer sk-made-up-{who}" for who in ("SUBJECT", "DRIVER")}
    assert files_holding("sk-made-up") == []


def test_the_scripted_driver_and_another_requirements_document(any_backend):
    files.write(".", {"other.md": "# Other\n\nGreet in FRENCH.\n"})
    options = ("--driver-model", "scripted/judge", "--requirements", "other.md", "--task", "hello-world")
    [result] = run(any_backend, "projects", talker("cp requirements.md seen.md"), options=options)
    assert [one["decision"] for one in result["rounds"]] == ["accept", "done"]
    assert trialbox("export", "run", "--patch").stdout.count("+Greet in FRENCH.") >= 2
    assert "Changed: 0" in trialbox("regrade", "run").stdout


@pytest.mark.parametrize(
    "agent, changes, options, cause",
    [
        ("basic=scripted/solve", {}, (), "cannot take a follow-up message"),
        ("nop", {"task.toml": f'follow_ups = ["More."]\n{files.TASK}'}, (), "has follow-up messages of its own"),
        ("nop", {}, ("--writable-system",), "--writable-system"),
        ("nop", {}, ("--requirements", "calc/prompt.md"), "--requirements is for projects"),
    ],
)
def test_what_cannot_be_supervised_is_refused(agent, changes, options, cause):
    done = trialbox(
        "run", files.task(changes=changes), "--agent", agent, "--driver-model", "scripted/judge", *options, status=2
    )
    assert cause in done.stderr
