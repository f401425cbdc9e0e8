"""Launches a sandbox and tries, from inside, what its backend claims to prevent."""

import socket
import tempfile
import time
from pathlib import Path

from trialbox.core.errors import FaultError, InputError
from trialbox.core.sandbox import Backend, Command, Isolation, Root, SandboxSpec
from trialbox.core.tree import file_of

_PROBE = b"""import os, socket, subprocess, sys, time
if len(sys.argv) == 1:
    for _ in range(2000):
        open("beats", "a").write(".")
        time.sleep(0.005)
    sys.exit()
for claim, attempt in {
    "host files": lambda: open(sys.argv[1]),
    "network": lambda: socket.create_connection(("127.0.0.1", int(sys.argv[2])), 5),
    "read-only root": lambda: open(os.path.join(os.path.dirname(sys.argv[1]), "new"), "w"),
}.items():
    try:
        attempt()
        print(claim)
    except OSError:
        pass
quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
subprocess.Popen([sys.executable, sys.argv[0]], start_new_session=True, **quiet)
while not os.path.exists("beats"):
    time.sleep(0.005)
"""


def self_test(backend: Backend, isolation: Isolation, root: Root) -> None:
    """The listener and the decoy are made for this test. Raises an InputError that names what does not hold."""
    out, err = bytearray(), bytearray()
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        (decoy := Path(folder, "decoy")).touch()
        argv = ["python", "probe.py", str(decoy), str(listener.getsockname()[1])]
        try:
            with backend.open(SandboxSpec(root)) as sandbox:
                workspace = sandbox.places.workspace
                sandbox.put(workspace, {"probe.py": file_of(_PROBE)})
                if sandbox.spawn(Command(argv, stdout=out.extend, stderr=err.extend)).wait(60):
                    raise FaultError("sandbox", err.decode(errors="replace").strip()[-500:])
                sandbox.kill()
                before = sandbox.get(workspace, {}).tree
                time.sleep(0.05)
                survived = sandbox.get(workspace, before).tree != before
        except (FaultError, TimeoutError) as error:
            raise InputError(f"Python does not run in the sandbox: {str(error) or 'it hangs'}") from None
    if broken := set(isolation.enforced) & {*out.decode().splitlines(), *["process tree"] * survived}:
        raise InputError(f"the sandbox does not hold: {', '.join(sorted(broken))}. Use another backend.")
