"""Commands, their streams and their end, on every backend."""

import hashlib
import random
import socket
import threading

import pytest

from trialbox.core import layout
from trialbox.core.errors import FaultError
from trialbox.core.sandbox import Command


def test_streams_and_exit_code(sandbox, shell):
    ran = shell(sandbox, "cat; pwd >&2; exit 7", "zwölf".encode())
    assert (ran.code, ran.out, ran.err) == (7, "zwölf", "/workspace\n")


def test_death_by_signal(sandbox, shell):
    assert shell(sandbox, "kill -TERM $$").code == 143


def test_signals_start_at_their_defaults(sandbox, shell):
    assert shell(sandbox, "yes | head -c 1; echo ${PIPESTATUS[0]}").out == "y141\n"


def test_large_input_and_output_arrive_whole(sandbox, shell):
    data = random.Random(1).randbytes(5_000_000).hex()
    assert shell(sandbox, "cat", data.encode()).out == data


def test_input_that_is_never_read_blocks_nothing(sandbox, shell):
    assert shell(sandbox, "exit 3", b"x" * 1_000_000).code == 3


def test_the_default_environment(sandbox, shell):
    assert shell(sandbox, "set -e; git --version; python --version; python3 -m pytest --version; pytest -V").code == 0


def test_a_missing_program_is_a_fault_that_names_it(sandbox):
    with pytest.raises(FaultError, match="no-such-program"):
        sandbox.spawn(Command(["no-such-program"]))


def test_a_background_child_does_not_hold_up_the_exit_code(sandbox, shell):
    assert shell(sandbox, "sleep 999 & echo done").out == "done\n"


def test_kill_ends_detached_children_that_ignore_signals(sandbox, shell):
    shell(sandbox, "setsid bash -c 'trap \"\" TERM HUP INT; while :; do sleep 999 & echo >>beat; sleep .01; done' &")
    waiting = sandbox.spawn(Command(["sleep", "999"]))
    with pytest.raises(TimeoutError):
        waiting.wait(0.2)
    sandbox.kill()
    assert waiting.wait(0) == 137
    assert len(shell(sandbox, "cd /proc; echo [0-9]*").out.split()) == 2


def test_connections_are_carried_both_ways_at_once(opener, shell):
    def echo(connection):
        with connection:
            while data := connection.recv(65536):
                connection.sendall(data)

    def dial():
        ours, theirs = socket.socketpair()
        threading.Thread(target=echo, args=(ours,), daemon=True).start()
        return theirs

    script = f"""import hashlib, socket
from concurrent.futures import ThreadPoolExecutor
def call(number):
    with socket.create_connection(("127.0.0.1", {layout.GATEWAY_PORT})) as connection:
        connection.sendall(bytes([number]) * 2_000_000)
        connection.shutdown(socket.SHUT_WR)
        return hashlib.md5(connection.makefile("rb").read()).hexdigest()
print(*ThreadPoolExecutor(8).map(call, range(16)))
"""
    with opener(dial) as sandbox:
        digests = shell(sandbox, script, program="python3").out.split()
    assert digests == [hashlib.md5(bytes([number]) * 2_000_000).hexdigest() for number in range(16)]


def test_with_no_model_nothing_listens(sandbox, shell):
    assert "refused" in shell(sandbox, f"exec 3<>/dev/tcp/127.0.0.1/{layout.GATEWAY_PORT}").err
