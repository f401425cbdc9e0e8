"""Records what unittest's text runner is told, and so also the runners that are built on it."""

import os
import sys
from contextlib import closing
from typing import Any

from .record import WORKSPACE, Recorder

_OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def hook(program: Any, runner: Any) -> None:
    parse, run = program.parseArgs, runner.run

    def parse_and_load(self: Any, argv: Any) -> Any:
        if "TRIALBOX_REPORT" not in os.environ:
            return parse(self, argv)
        with closing(Recorder()) as record:
            record("begun", "unittest")
            parse(self, argv)
            record("ended", "unittest")
            return None

    def run_and_record(self: Any, suite: Any) -> Any:
        if "TRIALBOX_REPORT" not in os.environ:
            return run(self, suite)
        with closing(Recorder()) as record:
            names = {id(test): (test, _name(test)) for test in _flatten(suite)}
            record("started", "")
            record("not run", *(name for test, name in names.values() if not _failed_to_load(test)))
            make = self._makeResult
            self._makeResult = lambda: _watched(make(), names, record)
            try:
                result = run(self, suite)
            finally:
                del self._makeResult
            _run_controls(record)
            return result

    program.parseArgs, runner.run = parse_and_load, run_and_record


def _flatten(suite: Any) -> "list[Any]":
    return [test for part in suite for test in _flatten(part)] if hasattr(suite, "__iter__") else [suite]


def _failed_to_load(test: Any) -> bool:
    return type(test).__name__ == "_FailedTest"


def _name(test: Any) -> str:
    """As pytest would name it. A doctest, or a module that was skipped, has only its own id."""
    kind = type(test)
    path = os.path.abspath(getattr(sys.modules.get(kind.__module__), "__file__", None) or os.sep)
    if not path.startswith(WORKSPACE + os.sep):
        return str(test.id())
    method = test.id().rpartition(f"{kind.__qualname__}.")[2]
    return "::".join((path[len(WORKSPACE) + 1 :].replace(os.sep, "/"), kind.__qualname__, method))


def _watched(result: Any, names: "dict[int, tuple[Any, str]]", record: Any) -> Any:
    def watch(method: str, outcome: str) -> None:
        original = getattr(result, method)

        def add(test: Any, *details: Any) -> Any:
            is_subtest = type(test).__name__ == "_SubTest"
            if _failed_to_load(test):
                record("error", f"unittest could not load {test._testMethodName}")
            elif is_subtest and outcome == "skipped":
                record(outcome, names.get(id(test.test_case), (test, test.id()))[1])
            elif id(test) not in names and outcome == "skipped":  # A whole class or module, in its set-up.
                scope = test.id().partition("(")[2].rstrip(")") + "."
                record(outcome, *(name for other, name in names.values() if other.id().startswith(scope)))
            elif id(test) not in names and outcome == "failed":
                record("error", f"{test.id()} failed")
            elif method != "addSubTest" or details[1] is not None:
                record(outcome, names[id(test)][1] if id(test) in names else test.id())
            return original(test, *details)

        setattr(result, method, add)

    for method, outcome in _OUTCOMES.items():
        watch(method, outcome)
    return result


def _run_controls(record: Recorder) -> None:
    import unittest

    class Control(unittest.TestCase):
        def runTest(self) -> None:
            raise AssertionError

    def on_outcome(outcome: str, name: str) -> None:
        if outcome == "passed":
            record("control", name)

    control = Control()
    unittest.TestSuite([control]).run(_watched(unittest.TestResult(), {id(control): (control, "unittest")}, on_outcome))
    record.check_assertions(unittest)
