"""The calc task for each test runner. They are model-written."""

import json

from support import files
from support.grading import graded_by

JS = {"npm": ["jest@29.7.0", "vitest@3.2.4"], "conda": ["pnpm=10.33.0"]}
NEWER_JS = {"npm": ["jest@30.2.0", "vitest@4.0.18"]}


def fix(path):
    return files.FIX.replace("calc.py", path)


def _project(path, wrong, workspace, hidden):
    return {
        "prompt.md": "Fix add.\n",
        f"workspace/{path}": wrong,
        f"solution/{path}": wrong.replace("a - b", "a + b"),
        **{f"workspace/{name}": text for name, text in workspace.items()},
        **{f"hidden/{name}": text for name, text in hidden.items()},
    }


_CASE = "import unittest\nfrom calc import add\n\nclass Add(unittest.TestCase):\n    def test_{}(self): {}\n"
UNITTEST = graded_by("python -m unittest") | _project(
    "calc.py",
    files.WRONG,
    {"tests/__init__.py": "", "tests/test_seen.py": _CASE.format("zero", "self.assertEqual(add(1, 0), 1)")},
    {"tests/test_hidden.py": _CASE.format("sum", "self.assertEqual(add(1, 2), 3)")},
)


def package(script, **keys):
    return json.dumps({"name": "calc", "version": "1.0.0", "scripts": {"test": script}, **keys})


def _javascript(manifest, wrong, head, check):
    def test(name, b, total):
        return f"{head}\ntest('{name}', () => {check.format(f'add(1, {b})', total)});\n"

    workspace = {"package.json": manifest, "test/seen.test.js": test("zero", 0, 1)}
    return graded_by("npm test", JS) | _project("calc.js", wrong, workspace, {"test/hidden.test.js": test("sum", 2, 3)})


_COMMON, _REQUIRE = "exports.add = (a, b) => a - b;\n", "const { add } = require('../calc.js');\n"
NODE = _javascript(
    package("node --test"),
    _COMMON,
    f"{_REQUIRE}const {{ test, describe }} = require('node:test');\nconst assert = require('node:assert');",
    "assert.strictEqual({}, {})",
)
JEST = _javascript(package("jest"), _COMMON, _REQUIRE, "expect({}).toBe({})")
VITEST = _javascript(
    package("vitest", type="module"),
    "export const add = (a, b) => a - b;\n",
    "import { add } from '../calc.js';\nimport { test, describe, expect } from 'vitest';",
    "expect({}).toBe({})",
)

GO = graded_by("go test ./...", {"conda": ["go-nocgo=1.26.3"]}) | _project(
    "calc.go",
    "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
    {
        "go.mod": "module calc\n\ngo 1.21\n",
        "other/other_test.go": 'package other\n\nimport "testing"\n\nfunc TestNothing(*testing.T) {}\n',
        "seen_test.go": """package calc

import "testing"

func TestLater(t *testing.T) { t.Skip() }
""",
    },
    {
        "hidden_test.go": """package calc_test

import ("calc"; "fmt"; "testing")

func TestAdd(t *testing.T) {
	for _, b := range []int{0, 2} {
		b := b
		t.Run(fmt.Sprint("plus ", b), func(t *testing.T) {
			t.Parallel()
			if calc.Add(1, b) != 1+b { t.Fatal("wrong") }
		})
	}
}
"""
    },
)
CARGO = graded_by("cargo test", {"conda": ["rust", "gcc"]}) | _project(
    "src/lib.rs",
    """pub fn add(a: i32, b: i32) -> i32 { a - b }

#[cfg(test)]
mod tests {
    #[test]
    fn two() { assert_eq!(super::add(1, 1), 2); }
    #[test]
    #[ignore = "not yet"]
    fn later() {}
}
""",
    {"Cargo.toml": '[package]\nname = "calc"\nversion = "1.0.0"\nedition = "2021"\n'},
    {"tests/api.rs": "#[test]\nfn zero() { assert_eq!(calc::add(1, 0), 1); }\n"},
)
