"""Runs inside the grading sandbox, on whatever Python the task has, and records each test's outcome as a JSON line.

Lines are appended as they happen. A command may therefore start pytest several times, and a run that dies midway
still shows which tests never ended.
"""

import json
import os
import sys
from typing import Any

# Taken out of the environment, so that a pytest which a test starts is not counted.
_REPORT = os.environ.pop("TRIALBOX_REPORT", "")
_WORKSPACE = os.environ.pop("TRIALBOX_WORKSPACE", "")
_root = [_WORKSPACE]
if _REPORT:
    os.environ.pop("PYTEST_PLUGINS", None)
    sys.path.append(_WORKSPACE)  # Last, where it shadows nothing.


def _record(outcome: str, *node_ids: str) -> None:
    if _REPORT:
        with open(_REPORT, "a", encoding="utf-8") as report:
            for node_id in node_ids:
                path, separator, name = node_id.partition("::")
                path = os.path.relpath(os.path.join(_root[0], path), _WORKSPACE)
                report.write(json.dumps([outcome, path + separator + name]) + "\n")


def pytest_sessionstart(session: Any) -> None:
    _root[0] = str(session.config.rootpath)
    _record("started", "")


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        _record("uncollectable", report.nodeid)


def pytest_collection_finish(session: Any) -> None:
    _record("not run", *(item.nodeid for item in session.items))


def pytest_runtest_logreport(report: Any) -> None:
    is_subtest = hasattr(report, "context")
    if report.failed:
        _record("failed", report.nodeid)
    elif is_subtest:
        return
    elif report.skipped or hasattr(report, "wasxfail"):
        _record("skipped", report.nodeid)
    elif report.passed and report.when == "call":
        _record("passed", report.nodeid)
