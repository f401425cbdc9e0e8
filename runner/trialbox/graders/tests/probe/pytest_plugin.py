"""Records each outcome that pytest reports. PYTEST_DONT_REWRITE"""

import gc
import os
import sys
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from .record import WORKSPACE, Recorder

_record = Recorder()
_root = [""]
_partly_skipped: "set[str]" = set()
_INTERNAL_ERROR = 3


def _put_workspace_first() -> None:
    """The tests must get the submission, and not an installed module of the same name that pytest has loaded."""
    sys.path.insert(0, WORKSPACE)
    getattr(sys.modules.get("xdist.plugin"), "_sys_path", []).insert(0, WORKSPACE)  # What its workers are given.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (WORKSPACE, os.environ.get("PYTHONPATH"))))
    names = {name[:-3] for name in os.listdir(WORKSPACE) if name.endswith(".py")}
    names |= {name for name in os.listdir(WORKSPACE) if os.path.isfile(f"{WORKSPACE}/{name}/__init__.py")}
    for name, module in list(sys.modules.items()):
        is_foreign = not (getattr(module, "__file__", None) or WORKSPACE).startswith(WORKSPACE)
        if is_foreign and name.partition(".")[0] in names - {
            "__main__",
            "pytest",
            "_pytest",
            "pluggy",
            "trialbox_probe",
        }:
            del sys.modules[name]


if _record.path:
    os.environ.pop("PYTEST_PLUGINS", None)
    _put_workspace_first()
    if hasattr(gc, "freeze"):  # Walking pytest's own objects again and again is up to a quarter of a short run.
        gc.freeze()


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> "Generator[None, Any, None]":
    """After this, a usage error is the command's own, and not a conftest.py that imports unwritten code."""
    _record("begun", "pytest")
    if not (yield).excinfo:
        _record("started", "")


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main() -> "Generator[None, Any, None]":
    outcome = yield
    if not outcome.excinfo and outcome.get_result() != _INTERNAL_ERROR:
        _record("ended", "pytest")


def pytest_keyboard_interrupt() -> None:
    _record("error", "pytest was interrupted")


def pytest_sessionstart(session: Any) -> None:
    """Ids are relative to the workspace, wherever pytest finds its root."""
    root = os.path.relpath(session.config.rootpath, WORKSPACE).replace(os.sep, "/")
    _root[0] = "" if root == "." else f"{root}/"
    if _record.path:  # One file that does not load must not hide what the others would show.
        session.config.option.continue_on_collection_errors = True


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        _record("error", f"pytest could not collect {_root[0]}{report.nodeid}")
    elif report.skipped:
        _record("skipped", _root[0] + report.nodeid)


def pytest_collection_finish(session: Any) -> None:
    _record("not run", *(_root[0] + item.nodeid for item in session.items))


def pytest_runtest_logreport(report: Any) -> None:
    is_subtest, name = hasattr(report, "context"), _root[0] + report.nodeid
    if report.failed:
        _record("failed", name)
    elif report.skipped or hasattr(report, "wasxfail"):
        _record("skipped", name)
        _partly_skipped.update([name] * is_subtest)
    elif report.passed and report.when == "call" and not is_subtest and name not in _partly_skipped:
        _record("passed", name)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtestloop(session: Any) -> "Generator[None, Any, None]":
    if not (yield).excinfo and _record.path:
        _run_controls(session)


def _run_controls(session: Any) -> None:
    """They take the way of a real test, but are not logged, and so leave the exit status alone."""
    from _pytest.runner import runtestprotocol

    class Control(pytest.Function):
        def setup(self) -> None:
            """Fixtures are not set up a second time."""

        def repr_failure(self, *_: Any, **__: Any) -> str:
            return "as it must"  # A traceback is slow to make.

    def fail() -> None:
        raise AssertionError

    def approximate() -> None:
        if not pytest.approx(1) == 2:  # noqa: SIM201
            fail()

    def raise_nothing() -> None:
        with pytest.raises(KeyError):
            pass

    with suppress(Exception):  # A task's own plugin may not expect a test that has no module.
        control = Control.from_parent(session, name="control", callobj=fail)
        if any(report.when == "call" and report.passed for report in runtestprotocol(control, log=False)):
            _record("control", "pytest")
    _record.must_fail("pytest.raises", raise_nothing)
    _record.must_fail("pytest.approx", approximate)
    if hasattr(sys.modules.get("unittest"), "TestCase"):
        _record.check_assertions(sys.modules["unittest"])
