import http.client
import json
from dataclasses import dataclass, field

import pytest

from trialbox.core.model import Route
from trialbox.gateway.server import Gateway, TrialAccess

KEY = "sk-made-up-5f1c9e7a2b8d4f60"


@dataclass
class Trial:
    access: TrialAccess = None
    key: str = KEY
    log: list = field(default_factory=list)
    limits: list = field(default_factory=list)

    def start(self, path, body, token=None):
        connection = http.client.HTTPConnection("gateway", timeout=60)
        connection.sock = self.access.dial()
        headers = {"authorization": f"Bearer {token or self.access.token}", "connection": "close"}
        connection.request("POST", path, body if isinstance(body, bytes) else json.dumps(body), headers)
        return connection.getresponse()

    def post(self, path, body, token=None):
        with self.start(path, body, token) as response:
            return response.status, response.read().decode()


@pytest.fixture
def trial(upstream):
    gateway = Gateway({"KEY": KEY})

    def trial(speaks=("chat",), steps=None, provider="openai"):
        url = upstream.url if provider == "openai" else upstream.url.removesuffix("/v1")
        route = Route(label="m", provider=provider, name="pinned", base_url=url, api_key_env="KEY", speaks=speaks)
        made = Trial()
        made.access = gateway.lease(route, steps, lambda: made.limits.append(1), made.log.append)
        return made

    yield trial
    gateway.close()
