// Appends a JSON line for each record. What it needs is taken now, before a test can mock it.
const { openSync, writeSync, realpathSync } = require("fs");
const { relative } = require("path");
const { stringify } = JSON;

const workspace = realpathSync(process.env.TRIALBOX_WORKSPACE);
const report = openSync(process.env.TRIALBOX_REPORT, "a");

exports.record = (kind, name) => writeSync(report, `[${stringify(kind)}, ${stringify(name)}]\n`);

// A runner that a test starts is not counted.
exports.claim = () => delete process.env.TRIALBOX_REPORT;

exports.pathOf = (file) => relative(workspace, file).replace(/\\/g, "/");

// Each test is an outcome and its titles. Those that share a name stay apart.
exports.recordTests = (file, tests) => {
  const seen = new Map();
  for (const [outcome, titles] of tests) {
    const name = `${exports.pathOf(file)}::${titles.join(" > ")}`;
    seen.set(name, (seen.get(name) || 0) + 1);
    exports.record(outcome, seen.get(name) > 1 ? `${name} #${seen.get(name)}` : name);
  }
};

// A failure outside any test. That is also how the controls of Jest and Vitest get word out of their workers.
exports.recordError = (file, message) => {
  const control = /control test passed: ([\w.]+)/.exec(message);
  if (control) exports.record("control", control[1]);
  else exports.record("error", `${exports.pathOf(file)} failed outside its tests`);
};
