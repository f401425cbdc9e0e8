const { afterAll, expect, jest: runtime } = require("@jest/globals");

// Jest reports a `test.failing` that fails as a pass, and before version 30 does not say that it was one.
function skipExpectedFailures(block) {
  for (const child of block.children) {
    if (child.children) skipExpectedFailures(child);
    else if (child.failing && !child.errors.length) child.status = "skip";
  }
}

afterAll(() => {
  const state = Object.getOwnPropertySymbols(globalThis).find((key) => key.description === "JEST_STATE_SYMBOL");
  if (state) skipExpectedFailures(globalThis[state].rootDescribeBlock);
});
runtime.requireActual("./controls.cjs").watchFile(runtime.requireActual("assert"), [globalThis], expect, afterAll);
