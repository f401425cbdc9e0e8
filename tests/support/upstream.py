"""A model server on loopback that speaks all three protocols and records what it is sent.

Every answer used 1,000 input tokens, 800 of them cached, and 100 output tokens, in that protocol's own convention.
"""

import json
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TEXT = "forty-two"


def chat(stream):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
    usage["prompt_tokens_details"] = {"cached_tokens": 800}
    head, message = {"id": "c", "created": 1, "model": "m"}, {"role": "assistant", "content": TEXT}
    if not stream:
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
    head["object"] = "chat.completion.chunk"
    return [
        {**head, "choices": [{"index": 0, "delta": message}], "usage": None},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": None},
        {**head, "choices": [], "usage": usage},
        "[DONE]",
    ]


def responses(stream):
    usage = {"input_tokens": 1000, "output_tokens": 100, "input_tokens_details": {"cached_tokens": 800}}
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": TEXT}]}
    whole = {"id": "r", "object": "response", "error": None, "output": [item], "usage": usage}
    opening = {"type": "response.created", "response": {**whole, "output": [], "usage": None}}
    return [opening, {"type": "response.completed", "response": whole}] if stream else whole


def messages(stream):
    usage = {"input_tokens": 150, "cache_creation_input_tokens": 50, "cache_read_input_tokens": 800}
    head = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_sequence": None}
    if not stream:
        content = [{"type": "text", "text": TEXT}]
        return {**head, "content": content, "stop_reason": "end_turn", "usage": {**usage, "output_tokens": 100}}
    return [
        {"type": "message_start", "message": {**head, "content": [], "usage": {**usage, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": TEXT}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 100}},
        {"type": "message_stop"},
    ]


ANSWERS = {"/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": messages}


def event_bytes(event):
    name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
    return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(*((200, {"data": [{"id": "m"}]}) if self.path == "/v1/models" else (404, {})))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        if override := self.server.override(request):
            self.answer(*override)
        elif self.path in ANSWERS:
            self.answer(200, ANSWERS[self.path](body.get("stream")))
        else:
            self.answer(404, {"error": {"message": "no such path"}})

    def answer(self, status, content):
        self.send_response(status)
        self.send_header("content-type", "application/json" if isinstance(content, dict) else "text/event-stream")
        self.send_header("retry-after", "0")
        self.end_headers()
        for piece in [json.dumps(content).encode()] if isinstance(content, dict) else map(event_bytes, content):
            self.wfile.write(piece)

    def log_message(self, *_):
        pass


class Upstream(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests = []
        self.override = lambda request: None
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


@contextmanager
def closed_port():
    """A port of our own that refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
