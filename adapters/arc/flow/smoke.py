"""Does what the platform will do with the deliverable, on a copy and another port, so that it leaves no data behind."""

import shutil
import socket
import tempfile
import time
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from flow.processes import Process, marked_environment, run

INSTALL = ("npm", "install", "--include=optional", "--no-audit", "--no-fund")
STEPS = (("frontend", INSTALL), ("frontend", ("npm", "run", "build")), ("backend", INSTALL))
STEP_SECONDS, READY_SECONDS = 600, 120


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def missing(output: Path, kind: str) -> list[str]:
    wanted = {"web": () if (output / "deploy.sh").is_file() else ("frontend", "backend"), "cli": ("app",)}
    return [f"{name}/" for name in wanted.get(kind, ()) if not (output / name).is_dir()]


def problem_with(output: Path, kind: str) -> str | None:
    if absent := missing(output, kind):
        return f"the deliverable lacks {' and '.join(absent)}"
    if kind != "web":
        return None
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, marked_environment() as env:
        try:
            ignore = shutil.ignore_patterns("node_modules", ".git", ".arc")
            return _start(shutil.copytree(output, Path(scratch, "app"), symlinks=True, ignore=ignore), env)
        except OSError as error:
            return str(error)


def _start(app: Path, env: dict[str, str]) -> str | None:
    is_scripted, port = (app / "deploy.sh").is_file(), free_port()
    for folder, argv in () if is_scripted else STEPS:
        if (step := run(argv, app / folder, env, STEP_SECONDS)).code:
            return f"`{' '.join(argv)}` in {folder}/: {step}"
    url = f"http://127.0.0.1:{port}"
    home, start = (app, ["bash", "deploy.sh"]) if is_scripted else (app / "backend", ["npm", "run", "start"])
    server = Process(start, home, env | {"HOST": "0.0.0.0", "PORT": str(port), "ARCBENCH_WEB_BASE_URL": url})
    deadline = time.monotonic() + READY_SECONDS
    while server.code is None and time.monotonic() < deadline:
        with suppress(OSError, HTTPException):
            try:
                build_opener(ProxyHandler({})).open(url, timeout=2).close()
                return None
            except HTTPError as error:
                if error.code < 500:
                    return f"`GET /` answers {error.code}, and must answer 200"
        time.sleep(0.1)
    return f"`{' '.join(start)}` never answered `GET /` with 200 on $PORT: {server}"
