"""The probes and control tests beside the tools that real projects add to their runners."""

import pytest

from support import files, projects
from support.grading import graded_by, play, verdicts
from support.projects import JS, fix

pytestmark = pytest.mark.proof
PLUGINS = {"pip": ["pytest-xdist", "pytest-cov", "pytest-asyncio", "pytest-timeout", "pytest-randomly"]}
TYPESCRIPT = {"npm": ["jest@29.7.0", "ts-jest@29", "typescript@5", "@types/jest@29", "jest-environment-jsdom@29"]}
TYPED = {
    "hidden/test/hidden.test.js": None,
    "workspace/test/seen.test.js": None,
    "hidden/test/a.test.ts": "test('sum', () => expect(require('../calc').add(1, 2) as number).toBe(3));",
}
TOOLS = {
    "pytest plugins": (files.CALC, "calc.py", graded_by("pytest --cov --timeout 60", PLUGINS)),
    "warnings as errors": (files.CALC, "calc.py", graded_by("python -X dev -m pytest -W error")),
    "xdist": (files.CALC, "calc.py", graded_by("pytest -n 2", PLUGINS)),
    "pytest 7": (files.CALC, "calc.py", graded_by("pytest -x", {"pip": ["pytest==7.4.4"]})),
    "ts-jest": (projects.JEST, "calc.js", graded_by("jest --preset ts-jest --env jsdom", TYPESCRIPT) | TYPED),
    "jest coverage": (projects.JEST, "calc.js", graded_by("npm test -- --coverage --resetModules --resetMocks", JS)),
    "jsdom": (
        projects.VITEST,
        "calc.js",
        graded_by("vitest --environment jsdom", {"npm": ["vitest@3.2.4", "jsdom@26"]}),
    ),
    "vitest in a vm": (projects.VITEST, "calc.js", graded_by("vitest --pool vmThreads", JS)),
    "vitest 1": (projects.VITEST, "calc.js", graded_by("npm test", {"npm": ["vitest@1.6.1"]})),
    "tsx": (projects.NODE, "calc.js", graded_by("tsx --test test/*.js", {"npm": ["tsx@4"]})),
    "go by file": (projects.GO, "calc.go", graded_by("go test -v calc.go *_test.go", {"conda": ["go-nocgo=1.26.3"]})),
}


@pytest.mark.parametrize("name", TOOLS)
def test_a_fix_passes_and_doing_nothing_fails(any_backend, name):
    base, path, changes = TOOLS[name]
    results = play(any_backend, {"fix": f"{fix(path)}; touch note", "nop": None}, changes, base)
    assert verdicts(results) == {"fix": True, "nop": False}
    assert results["fix"]["flags"] == results["nop"]["flags"] == []
