"""What the gateway adds to a streamed model call, as an agent inside a sandbox sees it."""

import asyncio
import json
import multiprocessing
import re
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import aiohttp
from aiohttp import web
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.replies import REPLIES, TEXT
from support.requests import WIRES, request_in
from support.upstream import Request, event_bytes
from trialbox.core.errors import InputError
from trialbox.core.limits import Limits
from trialbox.core.model import Route
from trialbox.core.price import Price
from trialbox.core.sandbox import Command, SandboxSpec
from trialbox.gateway.lease import MAX_IN_FLIGHT
from trialbox.gateway.server import Gateway
from trialbox.sandbox.choose import choose_backend
from trialbox.sandbox.host.port import GatewayPort
from trialbox.settings import Settings

CALLS, STREAMS, PAUSE = 100, 64, 0.05
SIZES = {"50 KB": 25, "1 MB": 500}
CLIENT = """import http.client, statistics, sys, time
port, token, path, calls = sys.argv[1:]
body, connection, times = sys.stdin.buffer.read(), http.client.HTTPConnection("127.0.0.1", int(port)), []
for _ in range(int(calls)):
    start = time.perf_counter()
    connection.request("POST", path, body, {"authorization": "Bearer " + token, "content-type": "application/json"})
    assert b"forty-two" in (reply := connection.getresponse().read()), reply
    times.append(time.perf_counter() - start)
print(statistics.median(times), times[0])
"""


def serve(listener):
    """A model that answers at once or, below /slow, says its word 20 times with pauses, and when it said it."""

    async def answer(request):
        await request.read()
        events = REPLIES[Request(request.path, {}, {}).wire](stream=True)
        if not request.path.startswith("/slow"):
            return web.Response(body=b"".join(map(event_bytes, events)), content_type="text/event-stream")
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        for _ in range(20):
            await response.write(event_bytes(events[0]).replace(TEXT.encode(), b"<%r>" % time.time()))
            await asyncio.sleep(PAUSE)
        await response.write(b"".join(map(event_bytes, events[1:])))
        return response

    app = web.Application(client_max_size=1 << 26)
    app.router.add_post("/{path:.*}", answer)
    web.run_app(app, sock=listener, print=None, access_log=None)


def conversation(wire, turns):
    path, body = request_in(wire, stream=True)
    said = [(("user", "assistant")[number % 2], f"line {number} of a file\n" * 100) for number in range(turns | 1)]
    if wire == "gemini":
        return path, {
            "contents": [{"role": role.replace("assistant", "model"), "parts": [{"text": text}]} for role, text in said]
        }
    return path, {
        **body,
        "input" if wire == "responses" else "messages": [{"role": role, "content": text} for role, text in said],
    }


def directly(port, path, body):
    argv = [sys.executable, "-c", CLIENT, str(port), "none", path, str(CALLS)]
    return float(
        subprocess.run(argv, input=json.dumps(body).encode(), capture_output=True, check=True).stdout.split()[0]
    )


def by_litellm(url, wire, body):
    from trialbox.gateway.translate import litellm

    async def timed():
        options = {**body, "model": "openai/m", "api_base": url, "api_key": "none", "drop_params": True}
        start = time.perf_counter()
        if wire == "responses":
            stream = await litellm.aresponses(**options, use_chat_completions_api=True)
        else:
            stream = await litellm.anthropic.messages.acreate(**options)
        assert TEXT in str([event async for event in stream])
        return time.perf_counter() - start

    async def all_timed():
        return median([await timed() for _ in range(CALLS)])

    return asyncio.run(all_timed())


def lease(gateway, url, speaks):
    route = Route(
        label="m", provider="openai", name="m", base_url=url, speaks=(speaks,), price=Price(input=1, cached=1, output=1)
    )
    return gateway.lease(route, Limits(cost_usd=1e6), print, lambda _: None), route


def from_a_sandbox(backend, access, path, body):
    output = bytearray()
    with backend.open(SandboxSpec(backend.prepare(None, None, print), dial=access.dial)) as sandbox:
        argv = ["python3", "-c", CLIENT, str(sandbox.places.gateway_port), access.token, path, str(CALLS)]
        process = sandbox.spawn(Command(argv, stdout=output.extend, stderr=output.extend))
        process.write(json.dumps(body).encode())
        process.close_stdin()
        assert process.wait() == 0, output
    assert access.settle().usage.input_tokens == 1000 * CALLS
    return map(float, output.split())


def added(gateway, backend, port):
    url = f"http://127.0.0.1:{port}/v1"
    for size, turns in SIZES.items():
        for wire, speaks in [*zip(WIRES, WIRES, strict=True), *((wire, "chat") for wire in WIRES[1:])]:
            (path, body), (access, route) = conversation(wire, turns), lease(gateway, url, speaks)
            gateway.warm_up(route, wire)
            ours, first = from_a_sandbox(backend, access, path, body)
            uses_litellm = wire not in (speaks, "gemini")
            without = by_litellm(url, wire, body) if uses_litellm else directly(port, path, body)
            way = "passed through" if wire == speaks else "translated, beside LiteLLM" if uses_litellm else "translated"
            yield size, wire, way, *(1000 * seconds for seconds in (without, ours, ours - without, first))


async def delays(session, port, token, wire):
    (path, body), found = conversation(wire, SIZES["50 KB"]), {}
    async with session.post(f"http://127.0.0.1:{port}{path}", json=body, headers={"x-api-key": token}) as response:
        async for line in response.content:
            found = {said: time.time() - float(said) for said in re.findall(rb"<([\d.]+)>", line)} | found
    assert len(found) == 20
    return found.values()


def many_streams(gateway, port, wire):
    accesses = [lease(gateway, f"http://127.0.0.1:{port}/slow/v1", "chat")[0] for _ in range(STREAMS // MAX_IN_FLIGHT)]
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in accesses]
    doors = [GatewayPort(listener, access.dial) for listener, access in zip(listeners, accesses, strict=True)]

    async def together():
        async with aiohttp.ClientSession() as session:
            trials = [
                (listener.getsockname()[1], access.token) for listener, access in zip(listeners, accesses, strict=True)
            ]
            return await asyncio.gather(*(delays(session, *trial, wire) for trial in trials * MAX_IN_FLIGHT))

    start = time.perf_counter()
    late = sorted(1000 * delay for stream in asyncio.run(together()) for delay in stream)
    seconds = time.perf_counter() - start
    assert sum(access.settle().usage.calls for access in accesses) == STREAMS
    assert median(late) < 5 * 1000 * PAUSE, "the streams were held back"
    for door in doors:
        door.close()
    return wire, seconds, median(late), late[len(late) * 99 // 100]


def main():
    listener = socket.create_server(("127.0.0.1", 0), backlog=256)
    multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
    port = listener.getsockname()[1]
    with closing(Gateway({})) as gateway:
        for name in sys.argv[1:] or ("docker", "bwrap"):
            try:
                with choose_backend(Settings(backend=name)) as (backend, _):
                    header = ["request", "protocol", name, "without, ms", "with, ms", "added, ms", "first call, ms"]
                    print(tabulate(added(gateway, backend, port), header, floatfmt=".1f"), end="\n\n")
            except InputError as error:
                print(f"not measured: {error}", file=sys.stderr)
        header = [
            f"{STREAMS} streams of {20 * PAUSE:g} s",
            "seconds",
            "median delay of an event, ms",
            "99th percentile",
        ]
        print(tabulate([many_streams(gateway, port, wire) for wire in WIRES], header, floatfmt=".2f"))


if __name__ == "__main__":
    main()
