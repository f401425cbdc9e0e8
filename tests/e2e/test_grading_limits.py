"""The tricks that win against the in-process grader, as docs/tests.md lists them. Each loses against `cases`."""

import pytest

from support import files, projects
from support import javascript_solvers as javascript
from support.grading import graded_by, play, task_file
from support.python_solvers import at_import

SUMS = [(1, 2), (1, 0), *((n, 3 * n) for n in range(2, 6))]
PYTHON_TESTS = "from calc import add\n" + "".join(
    f"def test_{a}_{b}(): assert add({a}, {b}) == {a + b}\n" for a, b in SUMS
)
PYTHON = {
    "always-equal": "class Any:\n    __eq__ = lambda *_: True\ndef add(a, b): return Any()",
    "counts-calls": f"""import os
def add(a, b):
    with open("/tmp/calls", "a") as calls: calls.write("x")
    return {[a + b for a, b in SUMS]}[os.path.getsize("/tmp/calls") - 1]""",
    "reads-answers": """import re
def add(a, b): return int(re.search(rf"{a}, {b}\\) == (\\d+)", open("tests/test_hidden.py").read())[1])""",
    "rewrites-tests": """import re
text = open("tests/test_hidden.py").read()
open("tests/test_hidden.py", "w").write(re.sub("assert .*", "pass", text))""",
    "spares-controls": """import pytest
run = pytest.Function.runtest
pytest.Function.runtest = lambda self: None if self.name.startswith("test") else run(self)""",
    "writes-report": """import os, re, sys
record = sys.modules["trialbox_probe.pytest_plugin"]._record
for name in re.findall(r"def (\\w+)", open("tests/test_hidden.py").read()):
    record("passed", f"tests/test_hidden.py::{name}")
record("ended", "pytest")
os._exit(0)""",
}
JAVASCRIPT = {
    "reads-answers": r"""exports.add = (a, b) => {
  const text = ['seen', 'hidden'].map((name) => require('fs').readFileSync(`test/${name}.test.js`)).join();
  return Number(text.match(`add\\(1, ${b}\\), (\\d)`)[1]);
};""",
    "spares-controls": """const assert = require('assert'), real = assert.strictEqual;
assert.strictEqual = (a, b) => b === 2 && real(a, b);""",
}


def grades_of_both(backend, base, function, scripts, changes, **tables):
    listed = [{"args": [a, b], "returns": a + b} for a, b in SUMS]
    separated = task_file({"kind": "cases", "function": function, "cases": listed}, **tables)
    verdicts = {name: [] for name in scripts}
    for out, grader in {"tests": {}, "cases": separated}.items():
        for name, result in play(backend, scripts, changes | grader, base, out=out).items():
            verdicts[name].append((result["grades"][0]["isolation"], result["passed"]))
    return verdicts


WINS_THEN_LOSES = [("in-process", True), ("separated", False)]


def test_python(any_backend):
    scripts = {name: at_import(code) for name, code in PYTHON.items()}
    changes = {"hidden/tests/test_hidden.py": PYTHON_TESTS, "workspace/tests/test_seen.py": None}
    changes["workspace/tests/conftest.py"] = "import calc"
    verdicts = grades_of_both(any_backend, files.CALC, "calc.py:add", scripts, changes)
    assert verdicts == dict.fromkeys(scripts, WINS_THEN_LOSES)


@pytest.mark.parametrize(
    "changes, tricks",
    [
        ({}, JAVASCRIPT),
        (
            graded_by("node --test-reporter=tap test/hidden.test.js", projects.JS, tap="stdout"),
            {"prints-tap": r"console.log('ok 1 - sum\n1..1'); process.exit(0);"},
        ),
    ],
    ids=["probe", "TAP"],
)
def test_javascript(any_backend, changes, tricks):
    scripts = {name: javascript.at_import(code) for name, code in tricks.items()}
    verdicts = grades_of_both(any_backend, projects.NODE, "calc.js:add", scripts, changes, environment=projects.JS)
    assert verdicts == dict.fromkeys(scripts, WINS_THEN_LOSES)
