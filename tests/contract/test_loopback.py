import os
import threading
from functools import partial

from trialbox.core.sandbox import Command

ECHO = """import socket
server = socket.create_server(("127.0.0.1", 3000))
print(flush=True)
while True:
    with server.accept()[0] as client, client.makefile("rb") as stream:
        client.sendall(stream.read(int(stream.readline()))[::-1])
"""
ASK = """import socket, sys
data = sys.stdin.buffer.read()
for _ in range(300):
    with socket.create_connection(("127.0.0.1", 3000)) as client:
        client.sendall(b"%d\\n" % len(data) + data)
        assert client.makefile("rb").read() == data[::-1]
    data = data[:100]
"""


def serve(sandbox):
    listening = threading.Event()
    sandbox.spawn(Command(["python", "-c", ECHO], stdout=lambda _: listening.set()))
    assert listening.wait(60)


def test_one_sandbox_reaches_a_port_of_another(subject, own_root, python):
    serve(own_root)
    with subject.open() as other:
        assert "ConnectionRefusedError" in python(other, ASK).err
        other.listen(3000, partial(own_root.connect, 3000))
        ran = python(other, ASK, stdin=os.urandom(8 << 20))
    assert (ran.code, ran.err) == (0, "")


def test_a_connection_ends_if_nothing_listens_or_the_sandbox_closes(subject, own_root):
    with subject.open() as sandbox:
        serve(sandbox)
        refused, waiting = own_root.connect(3000), sandbox.connect(3000)
    for connection in (refused, waiting, sandbox.connect(3000)):
        with connection:
            connection.settimeout(60)
            assert connection.recv(1) == b""
