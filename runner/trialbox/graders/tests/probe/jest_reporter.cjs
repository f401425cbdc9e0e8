const { join } = require("path");
const { record, recordError, recordTests } = require("./record.cjs");

const SETUP = join(__dirname, "jest_setup.cjs");

function outcome(test) {
  if (test.status === "failed") return "failed";
  return test.status === "passed" ? "passed" : "skipped";
}

module.exports = class {
  onRunStart() {
    record("begun", "Jest");
  }

  // An option for this would replace the task's own set-up files.
  onTestFileStart({ context: { config } }) {
    if (!config.setupFilesAfterEnv.includes(SETUP)) config.setupFilesAfterEnv.push(SETUP);
  }

  onTestFileResult({ path }, { testResults, testExecError, failureMessage }) {
    recordTests(path, testResults.map((test) => [outcome(test), [...test.ancestorTitles, test.title]]));
    if (testExecError) recordError(path, `${failureMessage} ${testExecError.message}`);
  }

  onRunComplete() {
    record("ended", "Jest");
  }
};
