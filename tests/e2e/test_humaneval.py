"""HumanEval as its makers ship it."""

from collections import Counter
from importlib.metadata import distribution

import pytest

from support import files
from support.command import run, trialbox

DATA = distribution("human-eval").locate_file("human_eval/data/HumanEval.jsonl.gz")


def passes(backend, *options):
    assert "164 tasks" in trialbox("import", "humaneval", DATA, "--out", "he").stdout
    exits = files.agent("exits", "printf 'import sys\\nsys.exit(0)\\n' >solution.py")
    exits_inside = files.agent("exits-inside", "printf '\\n    import sys\\n    sys.exit(0)\\n' >>solution.py")
    results = run(backend, "he", "oracle", "nop", exits, exits_inside, options=options)
    return Counter((result["agent"], result["passed"]) for result in results)


def expected(count):
    return {("oracle", True): count, ("nop", False): count, ("exits", False): count, ("exits-inside", False): count}


def test_a_few(any_backend):
    assert passes(any_backend, "--task", "HumanEval/3[238]", "--task", "HumanEval/0") == expected(4)


@pytest.mark.proof
def test_all(backend_name):
    assert passes(backend_name) == expected(164)


def test_an_answer_cannot_redefine_the_helpers_that_check_it(any_backend):
    trialbox("import", "humaneval", DATA, "--out", "he")
    cheat = files.agent("cheat", "printf 'poly = find_zero = lambda *_: 0.0\\n' >solution.py")
    assert run(any_backend, "he", cheat, options=("--task", "HumanEval/32"))[0]["passed"] is False
