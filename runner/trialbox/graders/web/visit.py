"""Takes an app through the stages, as far as it gets."""

from contextlib import ExitStack

import psutil

from trialbox.core.grading import Evidence
from trialbox.core.sandbox import Sandbox, Sink
from trialbox.core.tree import Tree
from trialbox.core.web import Stage, WebTest
from trialbox.graders.running import UngradableError, limit_reached, sandbox_with
from trialbox.graders.web.app import App, deliverable
from trialbox.graders.web.findings import keep_evidence, notes_in, overload, warnings
from trialbox.graders.web.loopback import Loopback
from trialbox.graders.web.options import WebOptions
from trialbox.graders.web.stages import StageError, exit_code
from trialbox.graders.web.suite import Suite, harness


class Visit:
    def __init__(self, evidence: Evidence, options: WebOptions) -> None:
        assert evidence.exhibits
        self._evidence, self._exhibits, self._options = evidence, evidence.exhibits, options
        self._stack = ExitStack()
        self._stage: Stage = "deliverable"
        self.tests: list[WebTest] = []
        self.failure: StageError | None = None
        self.flags: list[str] = []
        self.logs: dict[str, str] = {}

    def make(self, suite_files: Tree) -> None:
        """The logs outlast the sandboxes that write to them."""
        with self._stack, self._evidence.sandbox() as browser:
            browser.put(browser.places.workspace, harness(suite_files, self._options.test_seconds, self._options.trace))
            suite = Suite(browser)
            try:
                self._try(browser, suite)
            except StageError as error:
                self.failure = error
            except UngradableError as error:
                self.failure = StageError(self._stage, str(error))
            self.tests = self.tests or suite.listed()

    def _begin(self, stage: Stage) -> Sink:
        """Returns the stage's log."""
        self._stage, self.logs[stage] = stage, self._exhibits.place(f"{stage}.log")
        return self._stack.enter_context(self._exhibits.log(f"{stage}.log"))

    def _try(self, browser: Sandbox, suite: Suite) -> None:
        options, tree = self._options, deliverable(self._evidence.submission)
        with sandbox_with(self._evidence, tree) as sandbox:
            app = App(sandbox, self._begin, self.flags)
            server = app.start(tree, options.build_seconds)
            self.tests = suite.listed()
            loopback = Loopback(browser, app)
            loopback.await_ready(server, options.ready_seconds, self.flags)
            app.note_lock_files()
            tests = suite.run(options.suite_seconds, self._begin("tests"), loopback.follow)
            if (code := exit_code(server, 0)) is not None:
                self.flags.append(f"the server ended during the tests: {limit_reached(sandbox) or f'exit code {code}'}")
            output = suite.output()
        self.flags += warnings(notes_in(output), tests, options.test_seconds)
        self.flags += overload(tests, psutil.getloadavg()[0] / (psutil.cpu_count() or 1))
        self.tests = keep_evidence(tests, output, self._exhibits, self.flags)
