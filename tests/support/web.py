"""A small web task, and apps for it."""

import json
import shutil
from pathlib import Path

import pytest

from support import files
from support.command import trialbox

# Docker's images for web tasks take minutes to build.
on_both_backends = pytest.mark.parametrize("backend", ["bwrap", pytest.param("docker", marks=pytest.mark.proof)])
HEAD = "import { expect, test } from '@playwright/test';\n"
TREE = "id: ROOT\nchildren:\n" + "".join(f"- {{id: REQ-{n}, name: Part {n}}}\n" for n in (1, 2, 3))
GREETS = (
    HEAD
    + "test('REQ-1: greets', async ({ page }) => { await page.goto('/'); "
    + ("expect(await page.getByRole('heading').innerText()).toBe('Hello'); });\n")
)
SERVER = """require('http').createServer((request, response) => {
  response.writeHead(%d, {'content-type': 'text/html'}).end(%s);
}).listen(%s);
"""


def server(page="<h1>Hello</h1>", status=200, port="process.env.PORT"):
    return SERVER % (status, json.dumps(page), port)


def package(dependencies=(), **scripts):
    return json.dumps({"scripts": scripts, "dependencies": dict(dependencies)})


def deployed(script):
    return {"deploy.sh": "exec node server.js\n", "server.js": script}


APP = {
    "frontend/package.json": package(build="echo built"),
    "backend/package.json": package(start="node server.js"),
    "backend/server.js": server(),
}


def task(specs=(), environment=(), **keys):
    table = {"graders": [{"kind": "web", **keys}], "environment": {"web": True, **dict(environment)}}
    suite = {f"hidden/tests/{name}": text for name, text in (dict(specs) or {"REQ-1.spec.ts": GREETS}).items()}
    own = {"task.json": json.dumps(table), "prompt.md": "Greet.\n", "workspace/requirements.yaml": TREE}
    return files.write("greeter", own | suite)


def agent(name, app, script=""):
    """It delivers the app, and then runs the script."""
    files.write(Path("agents", name, "app"), app)
    return files.agent(name, f'set -e; cp -R "$(dirname "$0")/app/." .; chmod -R u+w .\n{script}')


def grade(backend, app, folder, *options, **expectations):
    """What `arc grade` printed, and its grade."""
    for old in ("my äpp", "out"):
        shutil.rmtree(old, ignore_errors=True)
    words = (files.write("my äpp", app), folder, "--backend", backend, "--out", "out", *options)
    done = trialbox("arc", "grade", *words, **expectations)
    return done, next(iter(json.loads(Path("out/grade.json").read_text(encoding="utf-8"))["grades"]), None)
