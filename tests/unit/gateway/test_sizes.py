import http.client
from contextlib import closing

import pytest

from support.replies import REPLIES
from trialbox.gateway import transport


def test_a_request_that_is_too_large_is_refused_before_it_is_sent(trial, upstream):
    one = trial()
    with closing(http.client.HTTPConnection("gateway", timeout=60)) as connection:
        connection.sock = one.access.dial()
        headers = {"authorization": f"Bearer {one.access.token}", "content-length": str((64 << 20) + 1)}
        connection.request("POST", "/v1/chat/completions", b"{", headers)
        assert (connection.getresponse().status, upstream.requests) == (413, [])


@pytest.mark.parametrize("status, stream", [(200, False), (200, True), (500, False)])
def test_a_reply_that_is_too_large_is_cut_off_and_is_no_fault(trial, upstream, monkeypatch, status, stream):
    monkeypatch.setattr(transport, "MAX_REPLY_MB", 1)
    monkeypatch.setattr(upstream, "handle_error", lambda *_: None)
    padding = {"padding": "x" * (2 << 20)}
    upstream.override = lambda _: (status, [REPLIES["chat"](True)[0], padding] if stream else padding)
    one = trial()
    assert len(one.ask("chat", stream)[1]) < 2 << 20
    account = one.access.settle()
    assert (len(upstream.requests), account.outage, account.refusal) == (1, None, None)
    assert "its reply has more than 1 MB" in account.flags[-1]
