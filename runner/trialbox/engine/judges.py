"""The models that a run's graders ask, and its driver. Their own gateway is outside every agent's limits."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from trialbox.core.documents import validate
from trialbox.core.errors import InputError, check_each
from trialbox.core.grading import JudgeModel
from trialbox.core.hosts import is_loopback, reach
from trialbox.core.model import SCRIPTED, ModelEntry, Route
from trialbox.core.task import Task
from trialbox.core.usage import Usage
from trialbox.engine.bench import graders_of
from trialbox.engine.driver import driver_route
from trialbox.gateway.routes import key_of, resolve_route
from trialbox.gateway.scripted import ScriptedModel
from trialbox.gateway.server import Gateway
from trialbox.settings import Judge, Settings

BASE_URL, MODEL, KEY = (f"BENCHMARK_JUDGE_{name}" for name in ("BASE_URL", "MODEL", "API_KEY"))


class Judges:
    def __init__(self, tasks: Iterable[Task], settings: Settings, variables: Mapping[str, str]) -> None:
        self._settings, self._variables = settings, variables
        wanted = {judge: task.ref.id for task in tasks for judge in _judges_of(task)}
        self._routes = dict(zip(wanted, check_each(lambda item: self._resolve(*item), wanted.items()), strict=True))
        self.driver = driver_route(settings, variables)
        self.gateway = Gateway(variables)
        self._scripted = ScriptedModel() if any(route.script for route in self._all()) else None
        self._script_url = self._scripted.serve(lambda _: []) if self._scripted else None

    def _all(self) -> list[Route]:
        return [*self._routes.values(), *filter(None, [self.driver])]

    @property
    def keys(self) -> set[str]:
        return {key_of(route, self._variables) for route in self._all()} - {""}

    def _resolve(self, judge: JudgeModel, task: str) -> Route:
        """The variables and the setting are the user's own word, and win over the task's."""
        variables, where, own = self._variables, f"task {task}: llm", self._settings.judge or Judge()
        own_url = variables.get(BASE_URL) or own.base_url
        model, base_url = model_of(judge, self._settings, variables), own_url or judge.base_url
        if not model:
            raise InputError(f"{where}: no judge is named. Give the grader a `model`, or set {MODEL}.")
        entry = self._settings.models.get(model)
        if not entry:
            if not base_url and not model.startswith(f"{SCRIPTED}/"):
                raise InputError(
                    f"{where}: the judge has no address, and there is no default. Give `base_url`, or set {BASE_URL}."
                )
            if base_url and not own_url:
                self._require_trusted(base_url, where)
            key = KEY if KEY in variables else own.api_key_env or judge.api_key_env
            table = {"model": model if "/" in model else f"openai/{model}", "base_url": base_url, "api_key_env": key}
            entry = validate(ModelEntry, table, where)
            if not key:  # The provider's usual key is not sent to another's address.
                variables = {}
        return resolve_route(model, Settings.model_construct(models={model: entry}), variables)

    def _require_trusted(self, base_url: str, where: str) -> None:
        """A task may be a stranger's, and could name any variable as its key."""
        address = urlsplit(base_url)
        host, port = address.hostname or "", address.port or (443 if address.scheme == "https" else 80)
        if not is_loopback(host) and not reach(self._settings.grader_allow_host, host, port):
            raise InputError(
                f"{where}: the task would send the work, and any key that it names, to {host}. To allow that, add "
                f"--grader-allow-host {host}. To use a judge of your own, set {BASE_URL}."
            )

    def check(self) -> None:
        def checked(route: Route) -> Route:
            return route if route.script else self.gateway.check(route, f"the judge's base_url or {BASE_URL}")

        if self.driver and not self.driver.script:
            self.driver = self.gateway.check(self.driver, "--driver-base-url")
        routes = {route.model_dump_json(): route for route in self._routes.values()}
        routes = dict(zip(routes, check_each(checked, routes.values()), strict=True))
        self._routes = {judge: routes[route.model_dump_json()] for judge, route in self._routes.items()}

    def routes_of(self, task: Task) -> list[Route]:
        return [self._routes[judge] for judge in _judges_of(task)]

    def ask(self, judge: JudgeModel, request: dict[str, Any], spend: Callable[[Usage], None]) -> str:
        return self.gateway.ask(self._served(self._routes[judge]), request, spend)

    def ask_driver(self, request: dict[str, Any], spend: Callable[[Usage], None]) -> str:
        assert self.driver
        return self.gateway.ask(self._served(self.driver), request, spend, "the driver")

    def _served(self, route: Route) -> Route:
        return route.model_copy(update={"base_url": self._script_url}) if route.script else route

    def close(self) -> None:
        self.gateway.close()
        if self._scripted:
            self._scripted.close()


def model_of(judge: JudgeModel, settings: Settings, variables: Mapping[str, str]) -> str | None:
    return variables.get(MODEL) or (settings.judge or Judge()).model or judge.model


def _judges_of(task: Task) -> list[JudgeModel]:
    return [grader.judge for grader in graders_of(task) if grader.judge]
