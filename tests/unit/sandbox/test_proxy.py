import socket
from contextlib import closing

import pytest

from trialbox.sandbox.proxy import Proxy


def exchange(rules, request):
    with closing(Proxy(rules, lambda _: None)) as proxy, proxy.dial() as client:
        client.sendall(request.encode())
        client.shutdown(socket.SHUT_WR)
        return b"".join(iter(lambda: client.recv(1 << 16), b"")).decode()


def post(url, host="other.invalid"):
    return f"POST {url}/chat/completions?x=1 HTTP/1.1\r\nHost: {host}\r\nContent-Length: 2\r\n\r\n{{}}"


@pytest.mark.parametrize("addresses", [["127.0.0.1"], ["11.0.0.1", "127.0.0.1"], ["192.168.0.1"], ["fe80::1"]])
def test_a_wildcards_name_that_leads_inside_is_refused(monkeypatch, addresses):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (address, 0)) for address in addresses])
    monkeypatch.setattr(socket, "create_connection", lambda *_: pytest.fail("it connected"))
    assert "403 Forbidden" in exchange(["*.a.invalid"], "CONNECT b.a.invalid:443 HTTP/1.1\r\n\r\n")


def test_a_wildcard_connects_to_the_address_that_was_checked(monkeypatch):
    def refuse(place, _timeout):
        raise ConnectionRefusedError(f"nothing at {place[0]}")

    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", ("11.0.0.1", 0))])
    monkeypatch.setattr(socket, "create_connection", refuse)
    assert "nothing at 11.0.0.1" in exchange(["*"], "CONNECT a.invalid:443 HTTP/1.1\r\n\r\n")


def test_the_server_is_asked_for_the_host_that_was_allowed(upstream):
    assert " 200 " in exchange(["127.0.0.1"], post(upstream.url))
    [request] = upstream.requests
    assert (request.path, request.headers["host"]) == ("/v1/chat/completions?x=1", f"127.0.0.1:{upstream.server_port}")


def test_it_goes_through_the_machines_own_proxy(upstream, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://me:p%40ss@127.0.0.1:{upstream.server_port}")
    assert "p%40ss" not in exchange(["a.invalid"], post("http://a.invalid"))
    [request] = upstream.requests
    assert request.path == "http://a.invalid:80/chat/completions?x=1"
    assert request.headers["proxy-authorization"] == "Basic bWU6cEBzcw=="


@pytest.mark.parametrize(
    "request_", ["\r\n\r\n", "GET / HTTP/1.1\r\n\r\n", "GET ftp://a.invalid/ HTTP/1.1\r\n\r\n", "é x\r\n\r\n"]
)
def test_what_is_no_proxy_request(request_):
    assert "400 Bad Request" in exchange(["a.invalid"], request_)
