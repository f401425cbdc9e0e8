"""The smallest request in each protocol."""

HELLO = [{"role": "user", "content": "hello"}]
WIRES = ("chat", "responses", "messages", "gemini")


def request_in(wire, stream=False, **more):
    """Its path and its body."""
    if wire == "gemini":
        method = "streamGenerateContent?alt=sse" if stream else "generateContent"
        return f"/v1beta/models/org/other:7b:{method}", {
            "contents": [{"role": "user", "parts": [{"text": "hello"}]}],
            **more,
        }
    path, body = {
        "chat": ("/v1/chat/completions", {"messages": HELLO}),
        "responses": ("/v1/responses", {"input": HELLO}),
        "messages": ("/v1/messages?beta=true", {"messages": HELLO, "max_tokens": 99}),
    }[wire]
    return path, {"model": "other", "stream": stream, **body, **more}
