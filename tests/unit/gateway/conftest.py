import http.client
import json
import socket
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

import pytest

from support.requests import request_in
from trialbox.core.limits import Limits
from trialbox.core.model import Route
from trialbox.gateway.routes import resolve_route
from trialbox.gateway.server import Gateway, TrialAccess
from trialbox.sandbox.host.port import GatewayPort
from trialbox.settings import Settings

KEY = "sk-made-up-5f1c9e7a2b8d4f60"


@dataclass
class Trial:
    access: TrialAccess = None
    key: str = KEY
    log: list = field(default_factory=list)
    stops: list = field(default_factory=list)
    route: Route = None
    stack: ExitStack = None

    def url(self):
        """For clients that need a port."""
        listener = socket.create_server(("127.0.0.1", 0))
        self.stack.callback(GatewayPort(listener, self.access.dial).close)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    def ask(self, wire, stream=False, **more):
        return self.post(*request_in(wire, stream, **more))

    def start(self, path, body, token=None):
        connection = http.client.HTTPConnection("gateway", timeout=60)
        connection.sock = self.access.dial()
        headers = {"authorization": f"Bearer {token or self.access.token}", "connection": "close"}
        connection.request("POST", path, body if isinstance(body, bytes) else json.dumps(body), headers)
        return connection.getresponse()

    def post(self, path, body, token=None):
        with self.start(path, body, token) as response:
            return response.status, response.read().decode()


UPSTREAMS = {
    "chat": {},
    "responses": {"speaks": "responses"},
    "openai": {"speaks": "chat,responses"},
    "messages": {"model": "anthropic/claude-sonnet-4-5"},
    "gemini": {"model": "gemini/gemini-3.8-flash"},
    "litellm": {"model": "hosted_vllm/pinned"},
    "litellm claude": {"model": "azure_ai/claude-sonnet-4-5"},
}


@pytest.fixture(params=UPSTREAMS)
def kind(request):
    return request.param


@pytest.fixture
def trial(upstream):
    with ExitStack() as stack:

        def trial(kind="chat", limits=None, budget=None, **settings):
            settings = UPSTREAMS[kind] | settings
            model = settings.pop("model", "openai/pinned")
            url = upstream.url.removesuffix("/v1" if model.startswith(("anthropic", "gemini", "azure")) else "")
            route = resolve_route(model, Settings(base_url=url, api_key_env="KEY", **settings), {"KEY": KEY})
            if budget not in gateways:
                gateways[budget] = stack.enter_context(closing(Gateway({"KEY": KEY}, budget)))
            made = Trial(route=route, stack=stack)
            made.access = gateways[budget].lease(route, Limits(**limits or {}), made.stops.append, made.log.append)
            return made

        gateways = {}
        yield trial
