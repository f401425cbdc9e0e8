"""Joins each connection that the keeper accepts to one that the gateway answers."""

import socket
import threading
from contextlib import suppress

from trialbox.core.sandbox import Dial
from trialbox.sandbox.keeper import frames
from trialbox.sandbox.link import Link


def relay(link: Link, dial: Dial, channel: int) -> None:
    gateway = dial()

    def to_gateway(_kind: int, data: bytes) -> None:
        with suppress(OSError):  # The gateway has hung up, which the other direction reports.
            if data:
                gateway.sendall(data)
            else:
                gateway.shutdown(socket.SHUT_WR)

    def to_sandbox() -> None:
        with gateway, suppress(OSError):
            while data := gateway.recv(frames.CHUNK):
                link.send(frames.pack(frames.DATA, channel, data))
        del link.handlers[channel]
        link.send(frames.pack(frames.DATA, channel))

    link.handlers[channel] = to_gateway
    threading.Thread(target=to_sandbox, daemon=True).start()
