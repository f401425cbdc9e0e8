// Checks that must fail. One that passes shows that the code under test has tampered with the framework.
const ASSERT = {
  ok: [false],
  equal: [1, 2],
  notEqual: [1, 1],
  strictEqual: [1, 2],
  notStrictEqual: [1, 1],
  deepEqual: [[1], [2]],
  deepStrictEqual: [[1], [2]],
  match: ["a", /b/],
  throws: [() => {}],
};
const EXPECT = {
  toBe: [1, 2],
  toEqual: [[1], [2]],
  toStrictEqual: [[1], [2]],
  toBeCloseTo: [1, 2],
  toBeTruthy: [false],
  toBeFalsy: [true],
  toBeNull: [1],
  toContain: [[1], 2],
  toHaveLength: [[], 1],
  toMatch: ["a", /b/],
  toMatchObject: [{ a: 1 }, { a: 2 }],
  toThrow: [() => {}],
};

function passes(check) {
  try {
    check();
    return true;
  } catch {
    return false;
  }
}

// Call it before the tests load. It returns a function that names a control which passed, if any did.
// `holders` have the functions that declare tests: if one is replaced, the body of a test may never run.
exports.watch = (assert, holders, getExpect) => {
  const declarers = holders.flatMap((holder) => ["test", "it", "describe"].map((key) => [holder, key, holder[key]]));
  return () => {
    for (const [name, values] of Object.entries(ASSERT)) {
      if ([assert, assert.strict].some((kind) => passes(() => kind[name](...values)))) return `assert.${name}`;
    }
    for (const [name, [actual, ...values]] of getExpect ? Object.entries(EXPECT) : []) {
      if (passes(() => getExpect()(actual)[name](...values))) return `expect.${name}`;
    }
    const replaced = declarers.find(([holder, key, original]) => original && holder[key] !== original);
    return replaced && replaced[1];
  };
};

exports.watchFile = (assert, holders, expect, afterAll) => {
  const passed = exports.watch(assert, holders, () => holders[0].expect || expect);
  afterAll(() => {
    const name = passed();
    if (name) throw new Error(`control test passed: ${name}`);
  });
};
