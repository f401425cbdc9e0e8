"""What a streamed call of 50 KB from a sandbox gains through our gateway, and through Inspect AI's sandbox bridge.

Both have the same engine, image, client and server. All of it runs in a network of its own, which takes root.
"""

import json
import multiprocessing
import socket
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median

from gateway import CLIENT, SIZES, conversation, directly, from_a_sandbox, lease, serve
from peers import install, offline
from tabulate import tabulate

from trialbox.gateway.server import Gateway
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings

ROUNDS, INSPECT_CALLS = 3, 7
RECONNECTING = CLIENT.replace("    times.append", "    connection.close()\n    times.append")
"""Inspect's proxy takes one call on a connection."""
TASK = """from pathlib import Path
from inspect_ai import Task, task
from inspect_ai.agent import sandbox_agent_bridge
from inspect_ai.dataset import Sample
from inspect_ai.solver import solver
from inspect_ai.util import sandbox

@solver
def calling(calls):
    async def solve(state, generate):
        async with sandbox_agent_bridge() as bridge:
            port = str(bridge.port)
            await sandbox().exec(["bash", "-c", "until : </dev/tcp/127.0.0.1/$0; do sleep 0.1; done", port], timeout=60)
            argv = ["python3", "-c", Path("client.py").read_text(), port, "none", "/v1/chat/completions", str(calls)]
            done = await sandbox().exec(argv, input=Path("body.json").read_text())
        assert done.success, done.stderr
        Path("seconds").write_text(done.stdout)
        return state
    return solve

@task
def bridge(calls):
    return Task(dataset=[Sample(input="call")], solver=calling(calls), sandbox=("docker", "compose.yaml"))
"""


def through_inspect(inspect, image, url, body):
    service = {"image": image, "x-local": True, "command": "tail -f /dev/null", "network_mode": "none", "init": True}
    files = {"task.py": TASK, "client.py": RECONNECTING, "body.json": json.dumps({**body, "model": "inspect"})}
    files["compose.yaml"] = json.dumps({"services": {"default": service | {"stop_grace_period": "0s"}}})
    options = (
        f"eval task.py -T calls={INSPECT_CALLS} --model openai-api/local/m --model-base-url {url} -M stream=true "
        "--env LOCAL_API_KEY=none --sandbox-prebuilt --display plain --no-log-realtime --ctl-server=false"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        done = subprocess.run([inspect, *options.split()], cwd=folder, capture_output=True, text=True, check=False)
        if not (result := Path(folder, "seconds")).exists():
            sys.exit(f"Inspect AI's calls failed:\n{done.stdout}{done.stderr}")
        return float(result.read_text().split()[0])


def measure(inspect):
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
    port, (path, body) = listener.getsockname()[1], conversation("chat", SIZES["50 KB"])
    url, rounds = f"http://127.0.0.1:{port}/v1", []
    with closing(Gateway({})) as gateway, choose_backend(Settings(backend="docker")) as (backend, _):
        image = backend.prepare(None, None, print).base
        for _ in range(ROUNDS):
            alone = directly(port, path, body)
            ours, _ = from_a_sandbox(backend, lease(gateway, url, "chat")[0], path, body)
            rounds.append((alone, ours, through_inspect(inspect, image, url, body)))
    alone, ours, theirs = (1000 * median(seconds) for seconds in zip(*rounds, strict=True))
    rows = [("no sandbox", alone, None), ("trialbox", ours, ours - alone), ("Inspect AI", theirs, theirs - alone)]
    print(tabulate(rows, ["50 KB, streamed", "median call, ms", "added, ms"], floatfmt=".1f"))
    print(f"\ntrialbox adds {(theirs - alone) / (ours - alone):.0f} times less.")


def main():
    settings = Settings(backend="docker")
    with choose_backend(settings) as (backend, _):
        backend.prepare(None, None, print)
    cache, inspect = f"TRIALBOX_CACHE_DIR={settings.cache_dir}", install("inspect-ai", "inspect")
    with tempfile.TemporaryDirectory() as home:
        sys.exit(subprocess.call(offline([cache, sys.executable, __file__, inspect], home)))


if __name__ == "__main__":
    measure(sys.argv[1]) if sys.argv[1:] else main()
