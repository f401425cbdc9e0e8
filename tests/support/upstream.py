"""A model server on loopback that speaks all four protocols and records what it is sent."""

import json
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.replies import REPLIES

WIRES = {"completions": "chat", "responses": "responses", "messages": "messages", "generatecontent": "gemini"}


def event_bytes(event):
    name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
    return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def wire(self):
        return next((wire for end, wire in WIRES.items() if self.path.lower().partition("?")[0].endswith(end)), None)

    def reply(self, rich=False):
        return REPLIES[self.wire](self.body.get("stream") or "alt=sse" in self.path, rich)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(*((200, {"data": self.server.models}) if self.path == "/v1/models" else (404, {})))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        if override := self.server.override(request):
            self.answer(*override)
        elif request.wire and self.path.startswith(("/v1", "/anthropic/v1")):
            self.answer(200, request.reply())
        else:
            self.answer(404, {"error": {"message": "no such path"}})

    def answer(self, status, content, headers=(("retry-after", "0"),)):
        self.send_response(status)
        self.send_header("content-type", "application/json" if isinstance(content, dict) else "text/event-stream")
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        for piece in [json.dumps(content).encode()] if isinstance(content, dict) else map(event_bytes, content):
            self.wfile.write(piece)

    def log_message(self, *_):
        pass


class Upstream(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.requests, self.connections, self.models = [], 0, [{"id": "m"}]
        self.override = lambda request: None
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def verify_request(self, *_):
        self.connections += 1
        return True

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


@contextmanager
def closed_port():
    """A port of our own that refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
