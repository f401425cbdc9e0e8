"""--allow-host and --grader-allow-host, against listeners that the tests start."""

import json
import ssl
import subprocess
from pathlib import Path

import pytest

from support import files
from support.command import log, run, trialbox
from support.upstream import Upstream

GET = """import os, sys, urllib.request as r
os.environ["no_proxy"] = os.environ["NO_PROXY"] = ""  # The listeners are on the host's loopback.
def get(url):
    try:
        return r.urlopen(url, timeout=20).status
    except OSError as error:
        return getattr(error, "code", None) or ("403" in str(error) and 403) or "no way"
"""


def fetcher(*urls):
    return files.agent("fetcher", f"python - <<'END'\n{GET}print(*map(get, {urls}))\nEND")


@pytest.fixture
def secure(tmp_path):
    """A listener with TLS, and the variable that makes the runner trust it."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    options = ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *options], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with Upstream(context) as server:
        yield f"localhost:{server.server_port}", {"NODE_EXTRA_CA_CERTS": str(certificate)}


def test_agents_reach_the_allowed_hosts_and_no_other(backend_name, upstream, secure):
    allowed, (tls_host, trust) = f"127.0.0.1:{upstream.server_port}", secure
    with Upstream() as other:
        agent = fetcher(f"{upstream.url}/models", f"https://{tls_host}/v1/models", f"{other.url}/models")
        options = ("--allow-host", allowed, "--allow-host", tls_host)
        [result] = run(backend_name, files.task(), agent, options=options, env=trust)
    assert log(result).split() == ["200", "200", "403"]
    refusals = [json.loads(line)["refusal"] for line in log(result, "network.jsonl").splitlines()]
    assert refusals == [None, None, f"127.0.0.1:{other.server_port} is not among the allowed hosts"]
    assert json.loads(Path("run/run_meta.json").read_text())["network"] == {"agent": [allowed, tls_host], "grader": []}
    assert f"Agents could reach {allowed}" in Path("run/report.md").read_text()


@pytest.mark.parametrize(
    "option, seen, passed", [("--grader-allow-host", "no way", True), ("--allow-host", "200", False)]
)
def test_agents_and_graders_each_have_their_own_hosts(any_backend, upstream, option, seen, passed):
    test = f"{GET}def test_reach():\n    assert get('{upstream.url}/models') == 200\n"
    task = files.write("online", {"task.toml": files.TASK, "prompt.md": "Wait.", "hidden/tests/test_reach.py": test})
    [result] = run(any_backend, task, fetcher(f"{upstream.url}/models"), options=(option, "127.0.0.1"))
    assert (log(result).strip(), result["passed"]) == (seen, passed)


def test_a_wildcard_does_not_reach_the_hosts_loopback(any_backend, upstream):
    hosts = ("127.0.0.1", "localhost", "2130706433", "0x7f.1", "0.0.0.0")
    urls = [f"{scheme}://{host}:{upstream.server_port}/v1/models" for host in hosts for scheme in ("http", "https")]
    [result] = run(any_backend, files.task(), fetcher(*urls), options=("--allow-host", "*"))
    assert (log(result).split(), upstream.connections) == (["403"] * len(urls), 0)


def test_an_address_is_no_host():
    done = trialbox("run", files.task(), "--agent", "nop", "--allow-host", "https://example.invalid/x", status=2)
    assert "--allow-host" in done.stderr and "no scheme or path" in done.stderr
