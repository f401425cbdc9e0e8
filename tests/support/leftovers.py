"""What a run may leave behind."""

import docker
import psutil


def keepers():
    """Each sandbox on this machine has one, on both Linux backends."""
    found = psutil.process_iter(["cmdline"])
    return {process.pid for process in found if "from keeper.main" in " ".join(process.info["cmdline"] or ())}


def containers(backend, **filters):
    if backend != "docker":
        return set()
    found = docker.from_env().api.containers(all=True, filters={"label": "dev.trialbox.runner", **filters})
    return {container["Id"] for container in found}


def volumes(backend):
    return {volume.name for volume in docker.from_env().volumes.list()} if backend == "docker" else set()
