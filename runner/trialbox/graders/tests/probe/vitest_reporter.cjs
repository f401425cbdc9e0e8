// Vitest may load this through Vite, where a relative require would make a second copy of the module.
const home = process.env.TRIALBOX_GRADER.replace(/\\/g, "/");
const { record, recordError, recordTests } = require("module").createRequire(`${home}/`)("./record.cjs");

function outcome({ mode, fails, result = {} }) {
  if (result.state === "fail") return "failed";
  if (result.state === "pass") return fails ? "skipped" : "passed";
  return [mode, result.state].some((state) => state === "skip" || state === "todo") ? "skipped" : "not run";
}

function* testsOf(suite, titles, file) {
  for (const error of (suite.result && suite.result.errors) || []) recordError(file, error.message);
  for (const task of suite.tasks) {
    if (task.tasks) yield* testsOf(task, [...titles, task.name], file);
    else yield [outcome(task), [...titles, task.name]];
  }
}

module.exports = class {
  onInit(vitest) {
    this.vitest = vitest;
    record("begun", "Vitest");
    for (const project of vitest.projects) {
      if (project.config.browser && project.config.browser.enabled) continue;
      project.config.setupFiles.push(`${home}/vitest_setup.mjs`);
      (project.vite || project.server).config.server.fs.allow.push(home); // jsdom loads it as a browser would.
    }
  }

  // Its name up to Vitest 2. Version 3 calls both, and to record twice does no harm.
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    const { state } = this.vitest;
    for (const file of state.getFiles()) {
      recordTests(file.filepath, [...testsOf(file, file.projectName ? [file.projectName] : [], file.filepath)]);
    }
    if (!this.ended) record("ended", "Vitest");
    this.ended = true;
  }
};
