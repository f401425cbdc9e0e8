"""Commands, their streams and their end, on every backend."""

import hashlib
import random
import socket
import threading
import time

import pytest

from trialbox.core.errors import FaultError
from trialbox.core.sandbox import Command

COPY = "import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)"
BEAT = """import signal, time
for name in ("SIGTERM", "SIGINT", "SIGHUP"):
    signal.signal(getattr(signal, name, signal.SIGTERM), signal.SIG_IGN)
for _ in range(6000):
    open("beats", "a").write(".")
    time.sleep(0.01)
"""
DETACH = """import os, subprocess, sys, time
apart = {"creationflags": subprocess.DETACHED_PROCESS} if os.name == "nt" else {"start_new_session": True}
subprocess.Popen([sys.executable, "-c", sys.argv[1]], stdin=-1, stdout=-1, stderr=-1, **apart)
while not os.path.exists("beats"):
    time.sleep(0.01)
"""


def test_streams_and_exit_code(sandbox, python):
    ran = python(sandbox, f"{COPY}; import os; sys.stderr.write(os.getcwd()); sys.exit(7)", stdin="zwölf".encode())
    assert (ran.code, ran.out, ran.err) == (7, "zwölf", sandbox.places.workspace)


def test_arguments_stay_text(sandbox, python):
    words = ["a b", "'", '"', "$HOME", "%PATH%", "& exit", "\\", "größe", ""]
    assert python(sandbox, "import sys; print(ascii(sys.argv[1:]))", *words).out == f"{words!a}\n"


def test_death_by_signal(posix, shell):
    assert shell(posix, "kill -TERM $$").code == 143


def test_signals_start_at_their_defaults(posix, shell):
    assert shell(posix, "yes | head -c 1; echo ${PIPESTATUS[0]}").out == "y141\n"


def test_large_input_and_output_arrive_whole(sandbox, python):
    data = random.Random(1).randbytes(5_000_000).hex()
    assert python(sandbox, COPY, stdin=data.encode()).out == data


def test_input_that_is_never_read_blocks_nothing(sandbox, shell):
    assert shell(sandbox, "exit 3", b"x" * 1_000_000).code == 3


def test_the_default_environment(sandbox, shell):
    assert shell(sandbox, 'python3 -m pytest --version && python -c "print(1)" && pytest -V').code == 0


def test_a_missing_program_is_a_fault_that_names_it(sandbox):
    with pytest.raises(FaultError, match="no-such-program"):
        sandbox.spawn(Command(["no-such-program"]))


def test_a_background_child_does_not_hold_up_the_exit_code(posix, shell):
    assert shell(posix, "git --version >/dev/null && { sleep 999 & echo done; }").out == "done\n"


def test_kill_ends_detached_children_that_ignore_signals(sandbox, python):
    assert python(sandbox, DETACH, BEAT).code == 0
    waiting = sandbox.spawn(Command(["python", "-c", "import time; time.sleep(60)"]))
    with pytest.raises(TimeoutError):
        waiting.wait(0.2)
    sandbox.kill()
    assert waiting.wait(0) == 137
    before = sandbox.get(sandbox.places.workspace, {}).tree
    time.sleep(0.3)
    assert "beats" in before and sandbox.get(sandbox.places.workspace, {}).tree == before


def test_kill_ends_a_process_that_keeps_changing_its_id(posix, python):
    hop = "import os\nfor _ in range(20000):\n    open('beats', 'a').write('.')\n    os.fork() and os._exit(0)"
    python(posix, hop)
    posix.kill()
    before = posix.get(posix.places.workspace, {}).tree
    time.sleep(0.3)
    assert posix.get(posix.places.workspace, {}).tree == before


def test_connections_are_carried_both_ways_at_once(subject, python):
    def echo(connection):
        with connection:
            while data := connection.recv(65536):
                connection.sendall(data)

    def dial():
        ours, theirs = socket.socketpair()
        threading.Thread(target=echo, args=(ours,), daemon=True).start()
        return theirs

    script = """import hashlib, socket, sys
from concurrent.futures import ThreadPoolExecutor
def call(number):
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as connection:
        sending = lambda: (connection.sendall(bytes([number]) * 2_000_000), connection.shutdown(socket.SHUT_WR))
        ThreadPoolExecutor().submit(sending)
        return hashlib.md5(connection.makefile("rb").read()).hexdigest()
print(*ThreadPoolExecutor(8).map(call, range(16)))
"""
    with subject.open(dial) as sandbox:
        digests = python(sandbox, script, str(sandbox.places.gateway_port)).out.split()
    assert digests == [hashlib.md5(bytes([number]) * 2_000_000).hexdigest() for number in range(16)]
