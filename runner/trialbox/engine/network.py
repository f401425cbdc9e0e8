"""Opens a sandbox whose programs find the proxy, if the run allows any host."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from trialbox.core.limits import MB
from trialbox.core.sandbox import Backend, Sandbox, SandboxSpec
from trialbox.core.tree import file_of
from trialbox.store.logs import CappedLog

_PROXY = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
_TRUST = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS")


@contextmanager
def open_sandbox(backend: Backend, spec: SandboxSpec, hosts: Sequence[str], log_path: Path) -> Iterator[Sandbox]:
    """It trusts the certificates that the host does, since the same network lies behind both."""
    if not hosts:
        with backend.open(spec) as sandbox:
            yield sandbox
        return
    from trialbox.sandbox.certificates import trusted_certificates
    from trialbox.sandbox.proxy import Proxy

    with (
        CappedLog(log_path, int(spec.limits.log_mb * MB), append=True) as log,
        closing(Proxy(hosts, log.write)) as proxy,
        backend.open(replace(spec, proxy=proxy.dial)) as sandbox,
    ):
        env = dict.fromkeys(_PROXY, f"http://127.0.0.1:{sandbox.places.proxy_port}") | {"NODE_USE_ENV_PROXY": "1"}
        env |= dict.fromkeys(("no_proxy", "NO_PROXY"), "localhost,127.0.0.1,::1")
        if certificates := trusted_certificates():
            sandbox.put(f"{sandbox.places.tmp}/.trust", {"ca.crt": file_of(certificates)})
            env |= dict.fromkeys(_TRUST, f"{sandbox.places.tmp}/.trust/ca.crt")
        sandbox.env = {**sandbox.env, **env}
        yield sandbox
