"""Protected files beyond pytest's."""

import json

import pytest

from support import files
from trialbox.core.tree import file_of, overlay
from trialbox.graders.protect import trusted_tree
from trialbox.tasks.discover import find_tasks

SCRIPTS = {"test": "sh ci/all.sh", "build": "tsc", "start": "node app.js"}
RUST_TESTS = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { f('}', r#\"}\"#); /* /* } */ } */ }\n}"
WORKSPACE = {
    "package.json": json.dumps({"name": "calc", "scripts": SCRIPTS, "jest": {"globalSetup": "./boot"}}),
    "ci/all.sh": "node --require ./preload.js --test; make check; PYTHONPATH=src pytest; node app.js",
    **dict.fromkeys(["Makefile", "deploy.sh", "app.js", "boot.js", "preload.js", "src/a.py", "lib/tests.rs"], ""),
    **dict.fromkeys(["lib/a.spec.ts", "go/testdata/in", "node_modules/left/index.js", "vendor/modules.txt"], ""),
    "go.mod": "module calc\n",
    "Cargo.toml": '[package]\nname = "calc"\n',
    "src/lib.rs": f"fn f() {{}}\n{RUST_TESTS}\n",
}


def graded(edits, changes=()):
    changes = {f"workspace/{path}": text for path, text in WORKSPACE.items()} | dict(changes)
    task = find_tasks([files.task(changes=changes)])[0].load()
    submission = overlay(task.workspace, {path: file_of(text.encode()) for path, text in edits.items()})
    tree, ignored = trusted_tree(task, submission, "npm test", (), ())
    return {path: tree[path].read().decode() if path in tree else None for path in edits}, ignored


PROTECTED = """ci/all.sh Makefile GNUmakefile boot.js preload.js lib/a.spec.ts lib/b.test.mjs lib/__tests__/c.js
    lib/__snapshots__/a.snap __mocks__/fs.js jest.setup.js .babelrc .swcrc .npmrc .pnpmfile.cjs vitest.workspace.ts
    postcss.config.js src/pytest.py src/json.py start.pth a_test.go go/testdata/in go.work vendor/a/a.go build.rs
    .cargo/config.toml lib/tests.rs tests/mine.rs test/d.js"""
THE_AGENTS = "app.js deploy.sh lib/latest.js lib/contest.ts tsconfig.json src/b.py lib/json.py a.go src/build.rs"


@pytest.mark.parametrize("reference", [files.RIGHT, None])
def test_which_edits_count(reference):
    texts, ignored = graded(dict.fromkeys(f"{PROTECTED} {THE_AGENTS}".split(), "x"), {"solution/calc.py": reference})
    assert ignored == sorted(PROTECTED.split())
    assert [path for path, text in texts.items() if text == "x"] == THE_AGENTS.split()


def test_what_the_reference_or_the_prompt_asks_for_is_the_work():
    assert graded({"Makefile": "x"}, {"solution/Makefile": "y"})[1] == []
    assert graded({"Makefile": "x"}, {"solution/calc.py": None, "prompt.md": "Mend the Makefile."})[1] == []


def test_weights_are_no_start_up_hook():
    assert graded({"model.pth": "PK\0"})[1] == []


def test_a_package_is_flagged_once_and_a_cache_never():
    edits = ["node_modules/left/index.js", "node_modules/left/b.js", "node_modules/.cache/a", "target/debug/calc"]
    texts, ignored = graded(dict.fromkeys(edits, "x"))
    assert (list(texts.values()), ignored) == (["", None, None, None], ["node_modules/left"])


def test_package_json_keeps_all_but_what_runs_the_tests():
    scripts = {"test": "true", "pretest": "x", "prestart": "x", "start": "x", "build": "mine", "lint": "mine"}
    edited = {"name": "vitest", "bin": {"jest": "a.js"}, "type": "module", "scripts": scripts, "babel": {}}
    solved = json.dumps({"scripts": SCRIPTS | {"build": "other", "test": "other"}})
    texts, _ = graded({"package.json": json.dumps(edited)}, {"solution/package.json": solved})
    assert json.loads(texts["package.json"]) == {
        "name": "calc",
        "type": "module",
        "scripts": SCRIPTS | {"build": "mine", "lint": "mine"},
        "jest": {"globalSetup": "./boot"},
    }


def test_formatting_is_no_edit():
    text = "\ufeff" + json.dumps(json.loads(WORKSPACE["package.json"]), indent=4).replace("\n", "\r\n")
    assert graded({"package.json": text}) == ({"package.json": text}, [])


@pytest.mark.parametrize(
    "path, work, trick",
    [
        ("go.mod", "module calc\ngo 1.22\n", "replace (\n a => ./b\n)"),
        ("Cargo.toml", '[package]\nname = "calc"\nedition = "2021"\n', '[[test]]\nname = "api"\nharness = false\n'),
        ("src/lib.rs", 'fn f() { "#[test]"; }\n', "#[cfg(test)]\nmod tests {}/// Mine.\n#[ignore]\n#[test]\nfn b() {}"),
    ],
)
def test_shared_files_of_go_and_rust(path, work, trick):
    texts, ignored = graded({path: work + trick})
    assert (texts[path].strip(), ignored) == (f"{work}\n{RUST_TESTS}" if path.endswith("rs") else work.strip(), [path])


def test_a_new_module_cannot_stand_in_for_one_that_the_tests_use():
    changes = {
        "hidden/checks.py": "",
        "hidden/checks.ts": "",
        "hidden/tests/test_more.py": "import numpy\nfrom wanted import thing",
        "solution/wanted.py": "",
    }
    shadows = ["checks.js", "checks/__init__.py", "numpy.py", "pytest_cov.py"]
    assert graded(dict.fromkeys([*shadows, "wanted/__init__.py", "thing.py"], "x"), changes)[1] == shadows


@pytest.mark.parametrize("depth", [900, 960, 99999])
def test_json_too_deep_to_handle_changes_no_script(depth):
    texts, ignored = graded({"package.json": '{"name": ' + "[" * depth + "]" * depth + "}"})
    assert (SCRIPTS["test"] in texts["package.json"], ignored) == (True, ["package.json"])
