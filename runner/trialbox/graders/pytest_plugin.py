"""Runs inside the grading sandbox, on whatever Python the task has, and records each test's outcome as a JSON line.

Lines are appended as they happen. A command may therefore start pytest several times, and a run that dies midway
still shows which tests never ended.
"""

import os
import sys
from collections.abc import Generator
from json.encoder import encode_basestring_ascii as _quote
from typing import Any

import pytest

# Taken out of the environment, so that a pytest which a test starts is not counted.
_REPORT = os.environ.pop("TRIALBOX_REPORT", "")
_WORKSPACE = os.path.abspath(os.environ.pop("TRIALBOX_WORKSPACE", ""))
# Outcomes are recorded while a test's mocks are still in place, so nothing is looked up then.
_write = open(_REPORT or os.devnull, "ab", buffering=0).write  # noqa: SIM115
_root = [""]


def _put_workspace_first() -> None:
    """The tests must get the submission, and not an installed module of the same name that pytest has loaded."""
    sys.path.insert(0, _WORKSPACE)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (_WORKSPACE, os.environ.get("PYTHONPATH"))))
    names = {name[:-3] for name in os.listdir(_WORKSPACE) if name.endswith(".py")}
    names |= {name for name in os.listdir(_WORKSPACE) if os.path.isfile(f"{_WORKSPACE}/{name}/__init__.py")}
    for name, module in list(sys.modules.items()):
        is_foreign = not (getattr(module, "__file__", None) or _WORKSPACE).startswith(_WORKSPACE)
        if is_foreign and name.partition(".")[0] in names - {"__main__", "pytest", "_pytest", "pluggy"}:
            del sys.modules[name]


if _REPORT:
    os.environ.pop("PYTEST_PLUGINS", None)
    _put_workspace_first()


def _record(outcome: str, *node_ids: str) -> None:
    _write("".join(f'["{outcome}", {_quote(_root[0] + node_id)}]\n' for node_id in node_ids).encode())


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> "Generator[None, Any, None]":
    """After this, a usage error is the command's own, and not a conftest.py that imports unwritten code."""
    if not (yield).excinfo:
        _record("started", "")


def pytest_sessionstart(session: Any) -> None:
    """Ids are relative to the workspace, wherever pytest finds its root."""
    root = os.path.relpath(session.config.rootpath, _WORKSPACE).replace(os.sep, "/")
    _root[0] = "" if root == "." else f"{root}/"


def pytest_collectreport(report: Any) -> None:
    if not report.passed:
        _record("uncollectable" if report.failed else "skipped", report.nodeid)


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
