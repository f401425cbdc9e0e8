"""Runs a Playwright suite under ARC-Bench's settings, in a sandbox that holds nothing of the app."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from trialbox.core import layout
from trialbox.core.errors import FaultError
from trialbox.core.limits import MB
from trialbox.core.sandbox import Command, Process, Sandbox, Sink
from trialbox.core.tree import FOLDER, Entry, Tree, file_of, overlay, read_tree, under
from trialbox.core.web import WebTest
from trialbox.graders.running import Head, limit_reached
from trialbox.graders.web.options import Trace
from trialbox.graders.web.report import read_report
from trialbox.graders.web.stages import BASE_URL, CLOCK, StageError, exit_code

OUT = f"{layout.WORKSPACE}/out"
MAX_REPORT = 64 * MB
_LISTING_SECONDS = 600
_PACKAGE = {"name": "arcbench-tests", "private": True, "type": "module"}
_ENV = CLOCK | dict.fromkeys(("E2E_BASE_URL", "PLAYWRIGHT_BASE_URL", "ARC_WEB_BASE_URL"), BASE_URL)
_PLAYWRIGHT = """cd tests; export PLAYWRIGHT_JSON_OUTPUT_FILE=$0
node node_modules/@playwright/test/cli.js test "$1" >&2; code=$?; cat "$0"; exit $code"""


def harness(suite: Tree, test_seconds: float, trace: Trace) -> Tree:
    """The platform's configuration, but for what gathers evidence: the screenshot, the trace and watch.cjs."""
    milliseconds = round(1000 * test_seconds)
    tracing = dict.fromkeys(("snapshots", "screenshots", "sources"), trace == "full") | {"mode": "retain-on-failure"}
    settings = {
        "testDir": ".",
        "timeout": milliseconds,
        "expect": {"timeout": milliseconds},
        "fullyParallel": False,
        "workers": 1,
        "reporter": [["json"], ["list"]],
        "outputDir": f"{OUT}/tests",
        "use": {
            "baseURL": BASE_URL,
            "channel": "chromium",
            "screenshot": "only-on-failure",
            "trace": "off" if trace == "off" else tracing,
        },
    }
    own = {
        "package.json": file_of(json.dumps(_PACKAGE).encode()),
        "playwright.config.ts": file_of(f'import "../watch.cjs";\nexport default {json.dumps(settings)};\n'.encode()),
        "node_modules": Entry("link", identity=f"{layout.WEB}/node_modules"),
    }
    tests = under("tests", overlay(suite, own))
    return overlay(read_tree(Path(__file__).with_name("inside")), tests, {"out": FOLDER})


class Suite:
    """It starts to list its tests at once, while the app is being built."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._listing = self._spawn("--list", "list.json", lambda _: None)

    def _spawn(self, option: str, report: str, log: Sink) -> tuple[Process, Head]:
        output = Head(MAX_REPORT)
        process = self._sandbox.spawn(Command(["sh", "-c", _PLAYWRIGHT, f"{OUT}/{report}", option], _ENV, output, log))
        process.close_stdin()
        return process, output

    def listed(self) -> list[WebTest]:
        """No app has a part in this, so a failure is the task's."""
        process, output = self._listing
        code = exit_code(process, _LISTING_SECONDS)
        try:
            tests, errors = read_report(output.text)
        except StageError as error:
            tests, errors = [], [limit_reached(self._sandbox) or str(error)]
        if code != 0 or not tests:
            cause = "".join(errors[:1]).partition("\n")[0][:300]
            raise FaultError("task", f"Failed to enumerate Playwright tests before execution: {cause}")
        return [test.model_copy(update={"status": "not run"}) for test in tests]

    def run(self, seconds: float, log: Sink, meanwhile: Callable[[], None]) -> list[WebTest]:
        """Screenshots and traces are named by their paths in the sandbox."""
        deadline = time.monotonic() + seconds
        meanwhile()
        process, output = self._spawn("--workers=1", "report.json", log)
        while exit_code(process, 0.5) is None:
            if time.monotonic() > deadline:
                raise StageError("tests", f"Playwright did not end within {seconds:g} seconds")
            meanwhile()
        if not output.head:
            raise StageError(
                "tests", "Playwright exited without producing its JSON report", limit_reached(self._sandbox)
            )
        if not (tests := read_report(output.text)[0]):
            raise StageError("tests", "Playwright JSON report contains no executed tests")
        return tests

    def output(self) -> Tree:
        self._sandbox.kill()
        return self._sandbox.get(OUT, {}).tree
