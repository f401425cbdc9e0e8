"""A run's models: the gateway, and the scripted model if the run names it."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy

from trialbox.agents.launch import GATEWAY_KEYS
from trialbox.core.errors import InputError, check_each
from trialbox.core.limits import Limits
from trialbox.core.model import Route
from trialbox.core.results import Stop
from trialbox.core.task import Task
from trialbox.engine.bench import graders_of
from trialbox.engine.entrants import Entrant
from trialbox.engine.selection import Selection
from trialbox.gateway.allowance import Budget
from trialbox.gateway.ledger import Account
from trialbox.gateway.routes import key_of, resolve_route
from trialbox.gateway.scripted import ScriptedModel, commands_that_write
from trialbox.gateway.server import Gateway, TrialAccess
from trialbox.settings import Settings
from trialbox.store.checkpoints import State


class Models:
    def __init__(
        self, selection: Selection, settings: Settings, variables: Mapping[str, str], budget: Budget | None
    ) -> None:
        entrants = selection.entrants
        labels = dict.fromkeys(entrant.model for entrant in entrants if entrant.model)
        routes = check_each(lambda label: resolve_route(label, settings, variables), labels)
        refuse_leaks(entrants, {key_of(route, variables) for route in routes} - {""}, variables)
        is_graded = any(grader.needs_price for task in selection.tasks.values() for grader in graders_of(task))
        if is_graded or settings.budget or any(limits.cost_usd for limits in selection.limits.values()):
            check_each(_require_price, routes)
        self.routes = {route.label: route for route in routes}
        self.gateway = Gateway(variables, budget)
        self._listener: Callable[[bytes], None] = lambda _: None
        self._entrants, self._defined = entrants, settings.models
        self._scripted = ScriptedModel() if any(route.script for route in routes) else None

    def check(self) -> None:
        def checked(route: Route) -> Route:
            setting = f"models.{route.label}.base_url" if route.label in self._defined else "--base-url"
            return route if route.script else self.gateway.check(route, setting)

        self.routes = {route.label: route for route in check_each(checked, self.routes.values())}

    def warm_up(self) -> None:
        for entrant in self._entrants:
            if entrant.model and (wire := entrant.agent.manifest.speaks):
                self.gateway.warm_up(self.routes[entrant.model], wire)

    def overheard(self, listener: Callable[[bytes], None]) -> "Models":
        """The same models, whose leases also tell the listener of each call that they log."""
        twin = copy(self)
        twin._listener = listener
        return twin

    def lease(
        self,
        route: Route,
        task: Task,
        limits: Limits,
        on_limit: Callable[[Stop], object],
        log: Callable[[bytes], None],
        before: State,
    ) -> TrialAccess:
        if route.script and self._scripted:
            solves = route.script == "solve"
            solution, answer = (
                (task.solution or {}, task.reference.answer if task.reference else None) if solves else ({}, None)
            )
            url = self._scripted.serve(lambda _: commands_that_write(solution), answer)
            route = route.model_copy(update={"base_url": url})
        earlier = Account(before.usage, before.model_seconds, before.threads, before.answer) if before.rounds else None

        def logged(line: bytes) -> None:
            log(line)
            self._listener(line)

        return self.gateway.lease(route, limits, on_limit, logged, earlier)

    def close(self) -> None:
        self.gateway.close()
        if self._scripted:
            self._scripted.close()


def _require_price(route: Route) -> None:
    if not route.price:
        raise InputError(
            f"model {route.label!r} has no known price, so its cost cannot be limited or graded. Add --price "
            "IN,CACHED,OUT in dollars a million tokens, or `price` to its table in the configuration.",
            "no_price",
        )


def refuse_leaks(entrants: Sequence[Entrant], keys: set[str], variables: Mapping[str, str]) -> None:
    for agent in (entrant.agent for entrant in entrants):
        for name in set(agent.manifest.env_allow).difference(GATEWAY_KEYS):
            if variables.get(name, "").strip() in keys:
                raise InputError(
                    f"agent {agent.name!r}: env_allow names {name}, which holds a model's real key. Remove it there; "
                    "the agent gets a trial token in OPENAI_API_KEY."
                )
