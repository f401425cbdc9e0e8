import json

import pytest
from click.testing import CliRunner

from support.scores import RECORD, REQUEST, saved, scored
from trialbox.cli.main import trialbox
from trialbox.core.limits import Limits
from trialbox.core.model import Route
from trialbox.core.repository import Repository
from trialbox.core.results import Network
from trialbox.core.rounds import Bounds
from trialbox.core.sandbox import Isolation

ALL, NONE = "1 " * 8, "0 " * 8
ROUTE = Route(label="j", provider="openai", name="j", speaks=("chat",))
OPEN = Repository(path=".", commit=None, left_out=(), test_cmd=None, time_budget_min=None, new_dependencies=True)


def compare(*arguments, status=0):
    done = CliRunner().invoke(trialbox, ["compare", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def first_task(**changes):
    return {"tasks": {f"t{n}": RECORD.model_copy(update={} if n else changes) for n in range(8)}}


def box(*lacking, backend="docker"):
    return Isolation.without(lacking, backend=backend, version="1", machine="aarch64", cpus=2, memory_mb=4096)


def test_within_a_run():
    run = saved("run", *scored({"b": "00 " * 8 + "10 !!", "a": "11 " * 8 + "00 11"}))
    found = json.loads(compare(run, "./run", run.resolve(), "--json"))
    assert [(one["agent"], one["model"], one["pass_rate"]) for one in found["agents"]] == [
        ("a", None, 0.9),
        ("b", None, pytest.approx(0.5 / 9)),
    ]
    [pair] = found["pairs"]
    assert (pair["a"], pair["b"], pair["difference"]) == ("a", "b", pytest.approx(7.5 / 9))
    assert pair["p_value"] == pair["p_adjusted"] < 0.05 and pair["interval"][0] > 0
    text = compare(run)
    assert text.startswith("a is better than b: +83.3 points on 9 tasks")
    for part in ("b did better on 1: t8", "lost to faults: 1", "b is flaky on 1: t8", "pass^k", "provider (x2)"):
        assert part in text


def test_a_copy_of_a_run_is_not_a_rival():
    run, copy = (saved(name, *scored({"a": ALL, "b": NONE})) for name in ("run", "copy"))
    assert compare(run, copy) == compare(run)


def test_the_same_agent_in_two_runs_is_told_apart_and_circumstances_are_noted():
    old, new = (
        saved("old", *scored({"a": NONE})),
        saved("new", *scored({"a": ALL}, isolation=box("cpu", backend="bwrap"), scripted=True)),
    )
    text = compare(old, new)
    assert text.startswith("a in new is better than a in old")
    for part in ("docker 1 in old; bwrap 1 in new", "aarch64", "limited: yes in old; no in new", "new: The model was"):
        assert part in text


@pytest.mark.parametrize(
    "changes, named",
    [
        ({"tasks": first_task()["tasks"] | {"extra": RECORD}}, "the tasks differ: only y has task 'extra'"),
        (first_task(digest="other"), "the files of task 't0' differ between x and y"),
        (first_task(asked="other"), "the instructions of task 't0' differ"),
        (first_task(workspace="other"), "the starting files of task 't0' differ"),
        (first_task(judges=(ROUTE,)), "the judges of task 't0': none in x, openai/j in y"),
        (first_task(limits=Limits(seconds=60)), "the time limit of task 't0': 1800 in x, 60 in y"),
        (first_task(limits=Limits(steps=1)), "the step limit of task 't0': none in x, 1 in y"),
        (first_task(limits=Limits(memory_mb=64)), "the memory_mb limit of task 't0': 4096 in x, 64 in y"),
        (first_task(writable_system=True), "the writable system of task 't0': no in x, yes in y"),
        ({"network": Network(agent=("example.org",))}, "hosts that agents could reach: none in x, example.org in y"),
        ({"network": Network(grader=("example.org",))}, "hosts that graders could reach"),
        ({"isolation": box("network")}, "did not enforce: none in x, network in y"),
        ({"isolation": box("memory")}, "did not enforce: none in x, memory in y"),
        ({"driver": ROUTE}, "the supervising driver: none in x, openai/j in y"),
        ({"rounds": Bounds(plan=1, work=2)}, "the rounds of supervision"),
        ({"mcp_servers": {"words": "d"}}, "the MCP servers: none in x, words"),
        ({"request": REQUEST.model_copy(update={"repository": OPEN})}, "new dependencies allowed: no in x, yes in y"),
    ],
)
def test_runs_under_other_rules_are_refused(changes, named):
    x, y = saved("x", *scored({"a": ALL})), saved("y", *scored({"b": NONE}, **changes))
    assert named in compare(x, y, "--json", status=2)


@pytest.mark.parametrize("image, status, said", [("python:3", 2, "environments of"), (None, 0, "different builds")])
def test_another_image_of_the_same_name_is_refused_and_another_build_noted(image, status, said):
    x, y = (saved(name, *scored({name: ALL}, **first_task(image=image, environment=name))) for name in "xy")
    assert said in compare(x, y, status=status)


def test_grades_of_an_earlier_version_are_refused():
    x, y = (saved(name, *scored({name: ALL}, **first_task(digest="new"))) for name in "xy")
    assert "x has grades from an earlier version of task 't0': regrade it" in compare(x, y, status=2)


def test_the_order_of_hosts_is_no_difference():
    x, y = (saved(name, *scored({name: ALL}, network=Network(agent=tuple(name)))) for name in ("pq", "qp"))
    assert "no clear difference between pq and qp" in compare(x, y)


def test_names_cannot_steer_the_terminal():
    run = saved("run", *scored({"a\x1b[2J\x9b": "11 10", "b": "00 00"}))
    for text in (compare(run), compare(run, "--json")):
        assert "[2J" in text and text.replace("\n", "").isprintable()


def test_a_folder_that_is_no_run_is_bad_input():
    assert "not a run's folder" in compare("nowhere", status=2)
