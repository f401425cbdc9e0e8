// Every Node process of the command loads this first. It acts only in those that run tests.
const { realpathSync } = require("fs");
const { join } = require("path");

function addOptions(...options) {
  require("./record.cjs").claim();
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...options);
}

function mainScript() {
  try {
    return realpathSync(process.argv[1]).replace(/\\/g, "/");
  } catch {
    return "";
  }
}

if (process.env.TRIALBOX_REPORT && require("worker_threads").isMainThread) {
  const main = mainScript();
  if (/\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(main)) {
    addOptions("--reporters=default", `--reporters=${join(__dirname, "jest_reporter.cjs")}`);
  } else if (main.endsWith("/vitest/vitest.mjs")) {
    addOptions("--run", "--reporter=default", `--reporter=${join(__dirname, "vitest_reporter.cjs")}`);
  } else if (!main.includes("/node_modules/")) {
    require("./node_test.cjs");
  }
}
