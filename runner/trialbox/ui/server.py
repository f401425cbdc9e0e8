"""The app's addresses."""

import asyncio
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError

from trialbox.core.assessment import JSON, MARKDOWN
from trialbox.core.errors import InputError
from trialbox.report.html import STATIC as SHARED
from trialbox.store.folder import RESULTS
from trialbox.ui import actions, planning
from trialbox.ui.choice import Choice, Resuming
from trialbox.ui.guard import STRANGER, Guard, add_headers, inside
from trialbox.ui.home import STATIC, Preferences
from trialbox.ui.runs import Json, Run, Runs, problem_of

_TEXT = "text/plain; charset=utf-8"
# Not the system's own table: Windows often says that scripts are plain text.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


class App:
    def __init__(self, guard: Guard, in_container: bool) -> None:
        self._in_container = in_container
        self._guard, self._runs, self.quit = guard, Runs(), asyncio.Event()

    def routes(self) -> list[web.RouteDef]:
        one = "/api/runs/{run}"
        return [
            web.get("/api/preferences", _answer(lambda _: Preferences.read().model_dump())),
            web.post("/api/preferences", _answer(lambda _, new: new.save(), Preferences)),
            web.get("/api/offer", _answer(lambda _: planning.offer(self._in_container))),
            web.post("/api/plan", _answer(lambda _, choice: planning.plan(choice), Choice)),
            web.post("/api/demo", _answer(lambda _: actions.demo())),
            web.post(
                "/api/runs", _answer(lambda request, choice: actions.start(choice, request.query.get("shown")), Choice)
            ),
            web.get("/api/runs", _answer(lambda _: {"runs": self._runs.listing()})),
            web.get(one, _answer(self._look)),
            web.post(f"{one}/stop", _answer(lambda request: actions.stop(self._run(request)))),
            web.post(f"{one}/resume", _answer(lambda request, how: actions.resume(self._run(request), how), Resuming)),
            web.get("/api/compare", _answer(self._compare)),
            web.post("/api/quit", self._quit),
            web.get("/files/{ticket}/{run}/{name:.+}", self._file),
            web.get("/{asset:.*}", _asset),
        ]

    def _named(self, name: str) -> Run:
        if (found := inside(RESULTS, name)).name != name or not found.is_dir():
            raise web.HTTPNotFound
        return self._runs[name]

    def _run(self, request: web.Request) -> Run:
        return self._named(request.match_info["run"])

    def _look(self, request: web.Request) -> Json:
        run = self._run(request)
        return run.look(closely=True) | {"ticket": self._guard.ticket(run.name)}

    def _compare(self, request: web.Request) -> Json:
        return actions.compare([self._named(name) for name in request.query.getall("run", [])])

    async def _quit(self, _: web.Request) -> web.Response:
        self.quit.set()
        return web.json_response({})

    async def _file(self, request: web.Request) -> web.StreamResponse:
        try:
            return await _file_of(self._run(request), request.match_info["name"])
        except InputError as error:
            return web.Response(text=str(error), status=422, headers=STRANGER)


async def _file_of(run: Run, name: str) -> web.StreamResponse:
    if name == "report.html" and (page := await asyncio.to_thread(actions.newer_report, run)):
        return web.Response(text=page, content_type="text/html", headers=STRANGER)
    if Path(name).name == MARKDOWN:  # Its file is written only with the reports.
        text = actions.assessment_page(inside(run.folder.path, str(Path(name).with_name(JSON))))
        return web.Response(text=text, headers=STRANGER)
    path = inside(run.folder.path, name)
    is_inert = name == "report.html" or Path(name).suffix == ".png"  # Any other page could be an agent's own.
    return await _send(path, _TYPES[Path(name).suffix] if is_inert else _TEXT, STRANGER)


async def _asset(request: web.Request) -> web.StreamResponse:
    name = request.match_info["asset"] or "index.html"
    path = inside(SHARED if name in ("theme.css", "charts.js") else STATIC, name)
    return await _send(path, _TYPES.get(path.suffix, _TEXT), {})


async def _send(path: Path, kind: str, headers: dict[str, str]) -> web.StreamResponse:
    """Not as a FileResponse, which would follow a link named NAME.gz beside the file."""
    if not path.is_file():
        raise web.HTTPNotFound
    body = await asyncio.to_thread(path.open, "rb")
    return web.Response(body=body, headers=headers | {"Content-Type": kind, "Content-Disposition": "inline"})


def _answer(work: Callable[..., Any], body: type[BaseModel] | None = None) -> Handler:
    """The work is done in a thread, and its bad input is the answer's `problem`."""

    async def handle(request: web.Request) -> web.Response:
        try:
            given = [body.model_validate_json(await request.read())] if body else []
        except ValidationError:
            return web.json_response({"problem": {"code": "bad_setting"}}, status=422)
        try:
            return web.json_response(await asyncio.to_thread(work, request, *given) or {})
        except (InputError, OSError) as error:
            return web.json_response({"problem": problem_of(error)}, status=422)

    return handle


def serve(listener: socket.socket, guard: Guard, in_container: bool) -> None:
    async def until_quit() -> None:
        app, server = App(guard, in_container), web.Application(middlewares=[guard.check])
        server.add_routes(app.routes())
        server.on_response_prepare.append(add_headers)
        runner = web.AppRunner(server, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            await app.quit.wait()
        finally:
            await runner.cleanup()

    asyncio.run(until_quit())
