// node:test. A reporter would clash with the command's own, and `node --test` passes a file that exits early.
// So the tests are read where they run: each is an async resource, and has its outcome when the process exits.
const { createHook } = require("async_hooks");
const { fileURLToPath } = require("url");
const { claim, pathOf, record, recordError, recordTests } = require("./record.cjs");

const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
const main = process.execArgv.includes("--test") ? "" : process.argv[1];
const resources = [];
let passedControl;
let ranOut = false;

const kindOf = (test) => test.constructor.name;
const titlesOf = (test) => (test.parent ? [...titlesOf(test.parent), test.name] : []);
const isSkipped = (test) => Boolean(test) && (test.skipped || test.isTodo || test.expectFailure || isSkipped(test.parent));

function fileOf({ loc }) {
  const file = main || (loc && loc.file) || ".";
  return file.startsWith("file:") ? fileURLToPath(file) : file;
}

function outcome(test) {
  if (isSkipped(test)) return "skipped";
  if (test.error) return "failed";
  return test.passed ? "passed" : "not run";
}

function watchControls() {
  const holders = isChild ? [require("node:test")] : [];
  passedControl = require("./controls.cjs").watch(require("assert"), holders);
}

function finish() {
  const all = resources.filter((test) => test.parent && !test.filtered);
  const files = new Map();
  for (const test of all) {
    const file = fileOf(test);
    if (kindOf(test) === "Test" || (kindOf(test) === "Suite" && test.skipped)) {
      if (!files.has(file)) files.set(file, []);
      files.get(file).push([outcome(test), titlesOf(test)]);
    } else if (kindOf(test) === "Suite" && test.error && test.error.failureType !== "subtestsFailed") {
      recordError(file, "");
    }
  }
  for (const [file, tests] of files) recordTests(file, tests);
  const control = files.size && passedControl();
  if (control) record("control", control);
  // A helper that has no tests may be run as a test file. It ends by itself, and not by process.exit.
  if (isChild && (files.size || ranOut)) record("ended", pathOf(main));
}

watchControls();
if (isChild) {
  claim();
  record("begun", pathOf(main));
}
createHook({
  init(_id, type, _trigger, resource) {
    if (type !== "Test" || !["Test", "Suite"].includes(kindOf(resource))) return;
    if (resources.push(resource) > 1) claim(); // The first is the root, which a process that only starts others has too.
  },
}).enable();
process.on("beforeExit", () => (ranOut = true));
process.on("exit", finish);
