"""`trialbox arc grade`, and each way in which an app can stop short of its tests."""

import json
import zipfile
from pathlib import Path

import pytest

from support import files, web
from support.command import trialbox

INSTALL = (
    "Command '['npm', 'install', '--include=optional', '--no-audit', '--no-fund']' returned non-zero exit status 1."
)
NOT_READY = "template application server did not become ready within 3 seconds"
STOPS = {
    "no backend": (
        {"frontend/package.json": "{}"},
        "deliverable",
        "web template is incomplete: expected frontend/ and backend/ directories",
        "there is no backend/",
    ),
    "failed build": (
        web.APP | {"frontend/package.json": web.package(build="echo Unexpected $((6 * 7)); exit 2")},
        "frontend-build",
        "Command '['npm', 'run', 'build']' returned non-zero exit status 2.",
        "Unexpected 42",
    ),
    "unknown package": (
        web.APP | {"frontend/package.json": web.package({"@acme/left-pad": "^1.3.0"})},
        "frontend-install",
        INSTALL,
        "lacks @acme/left-pad@^1.3.0. Add it to web_packages",
    ),
    "other version": (
        web.APP | {"backend/package.json": web.package({"express": "^3.21.0"})},
        "backend-install",
        INSTALL,
        "lacks express@^3.21.0. Add it to web_packages",
    ),
    "other version of a peer": (
        web.APP | {"frontend/package.json": web.package({"react": "^16.14.0", "react-router-dom": "^7"})},
        "frontend-install",
        INSTALL,
        "lacks react@^16.14.0. Add it to web_packages",
    ),
    "crash": (
        {"deploy.sh": "echo no database; exit 7"},
        "start",
        "template application server exited before becoming ready (code=7)",
        "no database",
    ),
    "never listens": ({"deploy.sh": "sleep 600"}, "start", NOT_READY, "it listens on no port"),
    "other port": (
        web.deployed(web.server(port=8080)),
        "start",
        NOT_READY,
        "it listens on port 8080, and PORT is 3000",
    ),
    "no page": (web.deployed(web.server(status=404)), "start", NOT_READY, "warning: GET / answers 404"),
}


@pytest.mark.parametrize("name", STOPS)
def test_the_stage_that_failed_is_named(any_backend, name):
    app, stage, error, hint = STOPS[name]
    done, grade = web.grade(any_backend, app, web.task(ready_seconds=3 if error == NOT_READY else 120))
    assert (grade["web"]["failed_stage"], grade["web"]["error"], grade["web"]["platform"]["score"]) == (stage, error, 0)
    assert (grade["passed"], grade["tests"]) == (False, {"REQ-1.spec.ts::REQ-1: greets": "not run"})
    assert f"stage {stage} failed: {error}" in done.stdout
    assert hint in done.stdout


def test_a_lock_file_from_elsewhere_and_stale_modules_do_not_stop_an_app(any_backend):
    locked = {"version": "2.8.4", "resolved": "https://mirror.invalid/npm/cors/-/cors-2.8.4.tgz"}
    lock = {"lockfileVersion": 3, "packages": {"": {"dependencies": {"cors": "^2"}}, "node_modules/cors": locked}}
    backend = {
        "backend/package.json": web.package({"cors": "^2"}, start="node -r cors server.js"),
        "backend/package-lock.json": json.dumps(lock),
        "backend/node_modules/cors/package.json": json.dumps({"name": "cors", "version": "2.8.4"}),
        "backend/node_modules/cors/index.js": "process.exit(9)",
    }
    done, grade = web.grade(any_backend, web.APP | backend, web.task(), "--json", "--fail-under", 1)
    assert json.loads(done.stdout)["grades"] == [grade]
    assert grade["flags"][0] == "warning: the lock file was set aside, as the offline npm cache lacks its cors@2.8.4"
    assert not Path("my äpp/frontend/package-lock.json").exists()


@web.on_both_backends
def test_further_packages_join_the_cache(require, backend):
    build = web.package({"is-number": "^6", "is-odd": "^2"}, build="node -r is-number -r is-odd -e 0")
    task = web.task({"a.spec.ts": web.HEAD + "test('a', () => {});"}, {"web_packages": ["is-number@6.0.0"]})
    _, grade = web.grade(require(backend), web.APP | {"frontend/package.json": build}, task, "--package", "is-odd@2")
    assert grade["passed"]


def test_a_slow_test_is_warned_of_and_a_slower_one_fails(any_backend):
    waits = "".join(f"test('{n} ms', () => new Promise((done) => setTimeout(done, {n})));" for n in (0, 1100, 9000))
    task = web.task({"a.spec.ts": web.HEAD + waits}, test_seconds=2)
    _, grade = web.grade(any_backend, web.deployed(web.server()), task, "--fail-under", 0.7, status=1)
    assert list(grade["tests"].values()) == ["passed", "passed", "timedOut"]
    assert grade["web"]["platform"]["score"] == 66.7
    assert [flag.rpartition(": ")[2] for flag in grade["flags"] if "near the time limit" in flag] == ["'1100 ms'"]


def test_a_suite_that_does_not_load_is_the_tasks_fault(any_backend):
    done, grade = web.grade(any_backend, web.APP, web.task({"a.spec.ts": "import './gone';"}), status=1)
    assert grade is None
    assert "task fault: Failed to enumerate Playwright tests before execution: Error: Cannot find module" in done.stderr


def test_a_browser_that_does_not_start_is_a_fault_and_no_failure(bwrap):
    files.write("browser", {"chrome": "#!/bin/sh\nexit 1\n", "resources.pak": ""})
    Path("browser/chrome").chmod(0o755)
    app, env = web.deployed(web.server()), {"TRIALBOX_CHROMIUM": "browser/chrome"}
    done, grade = web.grade(bwrap, app, web.task(), env=env, status=1)
    assert grade is None
    assert "sandbox fault: Chromium does not start" in done.stderr


def test_bad_input_is_refused_by_name(bwrap):
    def refusal(*words, **env):
        return trialbox("arc", "grade", *words, "--backend", bwrap, env=env, status=2).stderr

    app, task = files.write("app", web.APP), web.task()
    assert "nowhere is not a folder" in refusal("nowhere", task)
    assert "is the task itself" in refusal(task, task)
    assert "Choose one with --task: booking, counter" in refusal(app, "web")
    assert "has no `web` grader" in refusal(app, files.task())
    assert "'--global' is not a package name" in refusal(app, task, "--package=--global")
    assert "already exists" in refusal(app, task, "--out", app)
    assert "is not the browser itself" in refusal(app, task, TRIALBOX_CHROMIUM="app/backend/server.js")
    assert "no Playwright suite in hidden/e2e/" in refusal(app, web.task(tests="e2e"))
    assert "Add `web = true`" in refusal(app, web.task(environment={"web": False}))
    assert not Path("results").exists()


@pytest.mark.proof
def test_a_full_trace_has_the_page_at_each_step(any_backend):
    def has_snapshots(*options):
        _, grade = web.grade(any_backend, web.deployed(web.server("<h1>Bye</h1>")), web.task(), *options)
        with zipfile.ZipFile(Path("out", grade["web"]["tests"][0]["trace"])) as trace:
            return any(b'"frame-snapshot"' in trace.read(name) for name in trace.namelist())

    assert (has_snapshots(), has_snapshots("--full-trace")) == (False, True)
