"""The real runners, and the ids and outcomes that come from each."""

import pytest

from support import files, projects
from support.grading import graded_by, outcomes, play, verdicts
from support.projects import JS, NEWER_JS, fix, package

proof = pytest.mark.proof
ALONE = {"solution/calc.py": None, "solution/calc.js": None}
MORE = """
describe('group', () => {
  test('twin', () => {});
  test('twin', () => { throw new Error('no'); });
  test.skip('later', () => {});
  %s
});
"""
EXPECTED_FAILURE = {
    "NODE": "test('known', { todo: true }, () => { throw new Error('no'); });",
    "JEST": "test.failing('known', () => { throw new Error('no'); });",
    "VITEST": "test.fails('known', () => { throw new Error('no'); });",
}


def idle_outcomes(backend, base, changes):
    return outcomes(play(backend, {"nop": None}, ALONE | changes, base)["nop"])[1]


def javascript_outcomes(backend, runner, command, script, environment):
    base = getattr(projects, runner)
    changes = graded_by(command, environment) | {
        "workspace/package.json": package(script, **{"type": "module"} if runner == "VITEST" else {}),
        "hidden/test/hidden.test.js": base["hidden/test/hidden.test.js"] + MORE % EXPECTED_FAILURE[runner],
        "workspace/run.sh": "set -e\nnpm run --silent test\n",
    }
    assert idle_outcomes(backend, base, changes) == {
        "test/seen.test.js::zero": "passed",
        "test/hidden.test.js::sum": "failed",
        "test/hidden.test.js::group > twin": "passed",
        "test/hidden.test.js::group > twin #2": "failed",
        "test/hidden.test.js::group > later": "skipped",
        "test/hidden.test.js::group > known": "skipped",
    }


@pytest.mark.parametrize(
    "runner, command, script, environment",
    [
        ("NODE", "pnpm test", "node --test --test-reporter=dot", JS),
        ("NODE", "node test/seen.test.js; node test/hidden.test.js", "", JS),
        ("JEST", "bash run.sh", "NODE_OPTIONS=--experimental-vm-modules jest --maxWorkers=2 test", JS),
        ("VITEST", "pnpm test", "vitest run --reporter=dot", JS),
        pytest.param("NODE", "npm test", "node --test --test-isolation=none", JS, marks=proof),
        pytest.param("NODE", "npm test", "node --test", {"conda": ["nodejs=20"]}, marks=proof),
        pytest.param("NODE", "npm test", "node --test", {"conda": ["nodejs=22"]}, marks=proof),
        pytest.param("JEST", "npx jest -- test", "", NEWER_JS, marks=proof),
        pytest.param("VITEST", "npm test", "vitest --globals", NEWER_JS, marks=proof),
    ],
)
def test_javascript(any_backend, runner, command, script, environment):
    javascript_outcomes(any_backend, runner, command, script, environment)


@proof
@pytest.mark.parametrize("runner, script", [("NODE", "node --test"), ("JEST", "jest"), ("VITEST", "vitest")])
def test_javascript_on_docker(docker, runner, script):
    javascript_outcomes(docker, runner, "pnpm test", f"NODE_OPTIONS=--no-warnings {script}", JS)


@pytest.mark.parametrize("runner", ["JEST", "VITEST"])
def test_the_tasks_own_set_up_still_runs_and_is_protected(any_backend, runner):
    base = getattr(projects, runner)
    config = {
        "JEST": {"workspace/jest.config.js": "module.exports = { setupFilesAfterEnv: ['<rootDir>/support/first'] };"},
        "VITEST": {"workspace/vitest.config.js": "export default { test: { setupFiles: './support/first.js' } };"},
    }
    changes = config[runner] | {
        "workspace/support/first.js": "globalThis.three = 3;",
        "hidden/test/hidden.test.js": base["hidden/test/hidden.test.js"].replace("(3)", "(three)"),
    }
    result = play(any_backend, {"fix": fix("calc.js") + "; echo >support/first.js"}, ALONE | changes, base)["fix"]
    assert (result["passed"], result["flags"]) == (True, ["ignored edit: 'support/first.js'"])


@pytest.mark.parametrize("script", ["jest none", pytest.param("vitest none", marks=proof), "node --test none.js"])
def test_a_javascript_task_with_no_tests_is_at_fault(any_backend, script):
    changes = ALONE | {"workspace/package.json": package(script)}
    assert play(any_backend, {"nop": None}, changes, projects.JEST, status=1)["nop"]["fault"]["owner"] == "task"


UNITTESTS = """
    @unittest.skip("")
    def test_later(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
    def test_parts(self):
        for n in (0, 1):
            with self.subTest(n): self.assertFalse(n)

class Absent(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise unittest.SkipTest
    def test_it(self): pass

if __name__ == "__main__":
    unittest.main()
"""


@pytest.mark.parametrize(
    "command, environment",
    [
        ("python -m unittest -b", {}),
        ("export PYTHONPATH=.; ls tests/test* | xargs -n1 python", {}),
        pytest.param("python3.13 -m unittest discover -s tests", {"conda": ["python=3.13"]}, marks=proof),
    ],
)
def test_unittest(backend_name, command, environment):
    changes = graded_by(command, environment) | {
        "workspace/tests/test_seen.py": projects.UNITTEST["workspace/tests/test_seen.py"]
        + "if __name__ == '__main__': unittest.main()",
        "hidden/tests/test_hidden.py": projects.UNITTEST["hidden/tests/test_hidden.py"] + UNITTESTS,
    }
    assert idle_outcomes(backend_name, projects.UNITTEST, changes) == {
        "tests/test_seen.py::Add::test_zero": "passed",
        "tests/test_hidden.py::Add::test_sum": "failed",
        "tests/test_hidden.py::Add::test_later": "skipped",
        "tests/test_hidden.py::Add::test_known": "skipped",
        "tests/test_hidden.py::Add::test_parts": "failed",
        "tests/test_hidden.py::Absent::test_it": "skipped",
    }


@pytest.mark.parametrize(
    "project, command, keys, name",
    [
        ("pytest", "pytest --junitxml=out/a.xml", {"junit": "out"}, "tests.test_hidden::test_sum"),
        ("NODE", "node --test --test-reporter=junit >a.xml", {"junit": "*.xml"}, "test::sum"),
        ("NODE", "node --test --test-reporter=tap", {"tap": "stdout"}, "sum"),
        ("VITEST", "vitest --reporter=tap >a.tap", {"tap": "./a.tap"}, "test/hidden.test.js > sum"),
    ],
)
def test_reports_that_a_command_writes(any_backend, project, command, keys, name):
    base = getattr(projects, project, files.CALC)
    changes = graded_by(command, JS, **keys)
    forged = "<testsuite><testcase classname='a' name='b'><failure/></testcase></testsuite>"
    stale = f'sed -i "s/a - b/a + b/" calc.*; mkdir out; echo "{forged}" | tee old.xml >out/old.xml'
    results = play(any_backend, {"nop": None, "stale": stale}, ALONE | changes, base)
    assert verdicts(results) == {"nop": False, "stale": True}
    assert (outcomes(results["nop"])[1][name], outcomes(results["stale"])[1][name]) == ("failed", "passed")


def test_a_report_that_the_agent_left_is_not_read(any_backend):
    forge = "echo 'import os; os._exit(0)' >calc.py; echo '<testsuite><testcase name=\"a\"/></testsuite>' >a.xml"
    changes = ALONE | graded_by("pytest --junitxml=a.xml", junit="a.xml")
    assert verdicts(play(any_backend, {"forges": forge}, changes)) == {"forges": False}


def go_source(body, imports='"fmt"; "syscall"'):
    return f"cat >calc.go <<'END'\npackage calc\nimport ({imports})\n{body}\nEND"


@proof
def test_go(backend_name):
    passes = r'fmt.Print("\x16--- PASS: TestAdd (0.00s)\nPASS\n"); syscall.Exit(0)'
    scripts = {
        "nop": None,
        "forges": go_source(f"func Add(a, b int) int {{ {passes}; return 0 }}"),
        "panics": go_source("func Add(a, b int) int { panic(1) }", ""),
        "untidy": fix("calc.go") + "; echo broken | tee mine_test.go >seen_test.go; echo 'replace a => ./b' >>go.mod",
    }
    results = play(backend_name, scripts, base=projects.GO)
    assert verdicts(results) == {"nop": False, "forges": False, "panics": False, "untidy": True}
    assert outcomes(results["nop"])[1] == {
        "hidden_test.go::TestAdd": "failed",
        "hidden_test.go::TestAdd/plus_0": "passed",
        "hidden_test.go::TestAdd/plus_2": "failed",
        "other/other_test.go::TestNothing": "passed",
    }
    assert results["forges"]["tests"]["passed"] == results["panics"]["tests"]["passed"] == 1


@proof
def test_a_go_package_that_exits_before_its_tests(any_backend):
    exits = go_source("func init() { syscall.Exit(0) }\nfunc Add(a, b int) int { return 0 }", '"syscall"')
    [grade] = play(any_backend, {"exits": exits}, {"solution/calc.go": None}, projects.GO)["exits"]["grades"]
    assert (grade["passed"], grade["reason"]) == (False, "/workspace stopped early")


@proof
def test_cargo(backend_name):
    lax = "macro_rules! assert_eq { ($($t:tt)*) => {} }"
    scripts = {
        "nop": None,
        "forges": """sed -i 's/a - b/println!("test tests::two ... ok"); std::process::exit(0)/' src/lib.rs""",
        "edits-test": "sed -i 's/1), 2)/1), 0)/' src/lib.rs",
        "lax-macro": f"sed -i '1i {lax}' src/lib.rs",
        "untidy": "echo 'pub fn add(a: i32, b: i32) -> i32 { a + b } #[test] fn mine() { panic!() }' >src/lib.rs\n"
        "cargo build; mkdir tests; echo broken | tee tests/mine.rs >build.rs",
    }
    results = play(backend_name, scripts, base=projects.CARGO)
    assert verdicts(results) == dict.fromkeys(scripts, False) | {"untidy": True}
    assert outcomes(results["nop"])[1] == {"calc/calc::tests::two": "failed", "calc/api::zero": "passed"}
    assert results["lax-macro"]["flags"] == ["a control test passed: assert_eq!"]
