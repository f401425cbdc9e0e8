"""Puts MCP servers into a sandbox.

Each gets a script that starts it, and agents are told only that. So no agent's own expansion of variables, or its
choice of which to pass on, can make a server differ between them.
"""

import shlex
from collections.abc import Mapping

from trialbox.agents.launch import runtime_marks
from trialbox.agents.rpc import Peer
from trialbox.core.agent import Launch, ProtocolError
from trialbox.core.background import in_background
from trialbox.core.capture import Capture
from trialbox.core.errors import RefusedError
from trialbox.core.mcp import Server
from trialbox.core.placeholders import fill
from trialbox.core.sandbox import Sandbox, Sink
from trialbox.core.tree import FOLDER, Entry, file_of, overlay, under

START_SECONDS = 60
_GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "trialbox", "version": "1"}}


def install_servers(sandbox: Sandbox, servers: Mapping[str, Server]) -> dict[str, str]:
    """Returns each server's script."""
    places, folder, tree = sandbox.places, f"{sandbox.places.tmp}/.mcp", dict[str, Entry]()
    for name, server in servers.items():
        marks = {"server": f"{folder}/{name}", "packages": places.servers, "workspace": places.workspace}
        marks |= {"tmp": places.tmp, **runtime_marks(places.servers)}
        env = {**sandbox.env, **{key: fill(value, marks) for key, value in server.entry.env.items()}}
        own = [f"{places.servers}/node_modules/.bin", f"{places.servers}/runtime/bin"] if server.entry else []
        env["PATH"] = ":".join([*own, env["PATH"]])
        argv = ["env", *map("=".join, env.items()), *(fill(word, marks) for word in server.entry.command)]
        script = f"#!/bin/sh\ncd {shlex.quote(places.workspace)} && exec {shlex.join(argv)}\n"
        tree |= {f"{name}.sh": file_of(script.encode(), executable=True), name: FOLDER}
        tree |= under(name, server.files)
    if tree:
        sandbox.put(folder, overlay(tree))
    return {name: f"{folder}/{name}.sh" for name in servers}


def connect(sandbox: Sandbox, script: str, stderr: Sink) -> Peer:
    peer = Peer(sandbox, Launch((script,), {}, lambda: None, lambda _: None, stderr), {})
    peer.call("initialize", _GREETING)
    peer.notify("notifications/initialized")
    return peer


def problem_with_server(sandbox: Sandbox, script: str) -> str | None:
    said = Capture(600)
    try:
        in_background(lambda: connect(sandbox, script, said)).result(START_SECONDS)
    except (ProtocolError, RefusedError, TimeoutError) as error:
        return f"{str(error) or f'it gave no answer in {START_SECONDS} s'}. {str(said).strip()}".strip()
    return None
