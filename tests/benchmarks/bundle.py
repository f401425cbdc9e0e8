"""`bundle create` and `bundle load` beside `docker save` and `docker load`, through zstd at the same level.

Each load goes into a new, empty engine, so this needs root. The images and the wheels are at hand before it starts.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from trialbox.assets import CHECKOUT
from trialbox.sandbox.host.folders import remove_tree
from trialbox.sandbox.shipping.blobs import LEVEL

TRIALBOX = shlex.join([sys.executable, "-m", "trialbox"])
SIZES = {
    "small": "smoke --agent basic",
    "large": "smoke web --agent codex --agent claudecode --agent opencode",
}


def timed(command, folder, env=()):
    """Seconds until the result is on the disk, and the most memory that one of its processes took, in MB."""
    os.sync()
    start = time.perf_counter()
    argv = ["bash", "-eo", "pipefail", "-c", f"{command}; sync"]
    process = subprocess.Popen(argv, cwd=folder, env=os.environ | dict(env), stdout=subprocess.DEVNULL, stderr=-1)
    said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"{command} failed: {said.decode()}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


@contextmanager
def empty_engine(folder):
    engine = folder / "far/engine"
    subprocess.run(["bash", CHECKOUT / ".ci/engine", "start", engine], check=True)
    try:
        yield {"DOCKER_HOST": f"unix://{engine}/docker.sock", "XDG_DATA_HOME": str(folder / "far/data")}
    finally:
        subprocess.run(["bash", CHECKOUT / ".ci/engine", "stop", engine], check=True)
        subprocess.run(["umount", engine / "exec/netns/default"], capture_output=True, check=False)
        remove_tree(folder / "far")


def measure(words, rounds, folder):
    create = f"rm -f bundle; {TRIALBOX} bundle create {words} --backend docker --out bundle"
    timed(create, folder)
    with tarfile.open(folder / "bundle") as archive:
        images = json.load(archive.extractfile("manifest.json"))["shipment"]["images"].values()
    save = f"docker save {' '.join(image['id'] for image in images)} | zstd -q -f -T0 -{LEVEL} -o saved"
    loads = {
        "bundle load": f"{TRIALBOX} bundle load bundle --backend docker",
        "docker load": "zstd -dc saved | docker load",
    }
    runs = {name: [] for name in ("bundle create", "docker save", *loads)}
    for _ in range(rounds):
        runs["bundle create"].append(timed(create, folder))
        runs["docker save"].append(timed(save, folder))
        for name, command in loads.items():
            with empty_engine(folder) as env:
                runs[name].append(timed(command, folder, env))
    plain = sum({layer["digest"]: layer["size"] for image in images for layer in image["layers"]}.values())
    sizes = [size / 1e6 for size in (plain, (folder / "bundle").stat().st_size, (folder / "saved").stat().st_size)]
    print("{}: {:.0f} MB of layers, a bundle of {:.0f} MB, a saved archive of {:.0f} MB".format(words, *sizes))
    seconds = {name: statistics.median(one for one, _ in found) for name, found in runs.items()}
    for ours, theirs in (("bundle create", "docker save"), ("bundle load", "docker load")):
        memory = max(megabytes for _, megabytes in runs[ours])
        ratio = f"{seconds[ours] / seconds[theirs]:.2f} times"
        print(
            f"  {ours} {seconds[ours]:.1f} s and {memory:.0f} MB, {theirs} {seconds[theirs]:.1f} s: {ratio}", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--size", choices=SIZES, action="append")
    options = parser.parse_args()
    for size in options.size or SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            measure(SIZES[size], options.rounds, Path(scratch))
