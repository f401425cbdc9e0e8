"""Prices, limits and budgets, through the command."""

import json
from pathlib import Path

import pytest

from support import files
from support.command import lines, run, trialbox

PRICE = ("--price", "1,0.10,5")  # A call has 1,100 tokens and costs 0.00078.


def on(upstream, model="openai/m"):
    return "--model", model, "--base-url", upstream.url


def saved(name):
    return json.loads(Path("run", name).read_text())


@pytest.mark.parametrize(
    "option, stop", [(("--max-cost", 0.002), "cost_limit"), (("--max-tokens", 2500), "token_limit")]
)
def test_a_trial_stops_at_its_limit_and_is_graded(any_backend, upstream, option, stop):
    greedy = files.agent("greedy", f"{files.FIX}\nfor _ in 1 2 3 4; do while :; do {files.ASK}; done & done; wait")
    [result] = run(any_backend, files.task(), greedy, options=(*on(upstream), *PRICE, *option))
    assert (result["stop"], result["passed"], result["usage"]["calls"]) == (stop, True, 3)
    assert result["usage"]["cost_usd"] == saved("report.json")["agents"][0]["usage"]["cost_usd"] == 0.00234
    assert saved("run_meta.json")["models"]["openai/m"]["price"]["cached"] == 0.1


@pytest.mark.proof
def test_time_that_went_on_a_rate_limit_is_not_the_agents(any_backend, upstream):
    upstream.override = lambda _: len(upstream.requests) == 2 and (429, {}, [("retry-after", "2")])
    slow, options = files.agent("slow", f"{files.ASK}; sleep 99"), (*on(upstream), "--time-limit", 5)
    [result] = run(any_backend, files.task(), slow, options=options)
    assert (result["stop"], result["passed"]) == ("time_limit", False)
    assert ["outages" in one["fault"]["message"] for one in result["earlier_attempts"]] == [True]


def test_cost_is_from_the_bundled_prices_or_unknown(any_backend, upstream):
    options = (*on(upstream), "--model", "openai/gpt-4o")
    results = run(any_backend, files.task(), files.agent("asker", files.ASK), options=options)
    assert {result["model"]: result["usage"]["cost_usd"] for result in results} == {
        "openai/gpt-4o": 0.0025,
        "openai/m": None,
    }
    assert saved("run_meta.json")["models"]["openai/gpt-4o"]["price"]["source"] == "litellm"
    assert "| unknown |" in Path("run/report.md").read_text()


@pytest.mark.parametrize(
    "options, message",
    [
        (("--max-cost", 1), "no known price"),
        (("--budget", 1), "no known price"),
        (("--price", "1,5"), "--price: must be IN,CACHED,OUT"),
        (("--price", "1,x,5"), "--price"),
        (("--reasoning-effort", "hihg"), "--reasoning-effort"),
        (("--temperature", 0.5), "Check that it takes --temperature"),
    ],
)
def test_what_cannot_be_kept_is_refused_before_any_trial(upstream, options, message):
    upstream.override = lambda request: "temperature" in request.body and (400, {"error": "no"})
    done = trialbox("run", files.task(), "--agent", "basic", *on(upstream), *options, status=2)
    assert message in done.stderr and not Path("results").exists()


def test_a_run_stops_at_its_budget_and_goes_on_with_a_larger_one(any_backend, upstream):
    agent = files.agent("twice", f"{files.ASK} && {files.ASK} && {files.FIX}")
    options = (*on(upstream), *PRICE, "--budget", 0.002, "--repeats", 4, "--jobs", 1, "--temperature", 0.5)
    results = run(any_backend, files.task(), agent, options=options, status=1)
    assert [(result["stop"], result["passed"]) for result in results] == [("finished", True), ("budget_limit", False)]
    [row] = saved("report.json")["agents"]
    assert (row["scored"], row["pass_rate"], row["usage"]["calls"]) == (1, 1.0, 3)

    assert "$0.00234 of its --budget 0.002" in trialbox("resume", "run", status=1).stderr and len(lines()) == 2
    trialbox("resume", "run", "--budget", 1)
    assert [(result["passed"], result["usage"]["cost_usd"]) for result in lines()] == [(True, 0.00156)] * 4
    assert saved("report.json")["agents"][0]["earlier_usage"]["cost_usd"] == 0.00078
    assert {request.body["temperature"] for request in upstream.requests} == {0.5}


def test_half_a_character_in_an_error_is_no_fault(any_backend, upstream):
    asker = files.agent(
        "asker",
        files.ASK.replace("b'{}'", "json.dumps(dict(messages=[], tool_choice=chr(0xD800))).encode()").replace(
            "import os,", "import json, os,"
        ),
    )
    options = ("--model", "gemini/m", "--base-url", upstream.url.removesuffix("/v1"))
    [result] = run(any_backend, files.task(), asker, options=options)
    assert (result["passed"], result["fault"]) == (False, None) and "refused" in result["flags"][0]
