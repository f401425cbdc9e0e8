"""Removes from the engine what is ours, and nothing else."""

import re
import time
from contextlib import suppress
from typing import Any

from docker import APIClient
from docker.errors import APIError

from trialbox.sandbox.docker.builder import LABEL, LOADED, RUNNER
from trialbox.sandbox.docker.container import PREFIX
from trialbox.sandbox.presence import Presence

_STALE = 3600
"""Seconds after which a container that was never started is a leftover, whoever made it."""
_QUIET = 180
"""Longer than a runner waits before it tries a trial again."""


def _containers(api: APIClient, label: str = RUNNER) -> list[Any]:
    """Labels pass to whatever a user makes from a commit of a sandbox, so the name must be ours too."""
    found = api.containers(all=True, filters={"label": label})
    return [container for container in found if any(name.startswith(f"/{PREFIX}") for name in container["Names"] or ())]


def _remove(api: APIClient, container: Any) -> None:
    with suppress(APIError):  # The engine may be removing it already.
        if container["State"] == "paused":
            api.unpause(container["Id"])
        api.remove_container(container["Id"], force=True, v=True)


def await_removal(api: APIClient, runner: str) -> None:
    """The engine removes a container by itself once its keeper has exited. One that lingers is forced.

    One that was never started, since Ctrl-C came while it was made, is not waited for.
    """
    started = time.monotonic()
    while (left := _containers(api, f"{RUNNER}={runner}")) and (waited := time.monotonic() - started) < 30:
        for container in left:
            if waited > 1 or container["State"] == "created":
                _remove(api, container)
        time.sleep(0.01)


def sweep(api: APIClient, presence: Presence) -> int:
    """A container outlasts its runner only if it was not yet started, or was paused."""
    containers = _containers(api)
    dead = presence.dead_among({container["Labels"][RUNNER] for container in containers})
    left = [
        container
        for container in containers
        if container["Labels"][RUNNER] in dead
        or (container["State"] == "created" and container["Created"] < time.time() - _STALE)
    ]
    for container in left:
        _remove(api, container)
    return len(left)


def clear(api: APIClient, presence: Presence) -> str:
    """An image built on one of ours inherits the label, so the name must be ours too."""
    # Another user's runner shows only through its containers, and between two of them it has none.
    now = int(time.time())
    events = api.events(since=now - _QUIET, until=now, filters={"type": "container"}, decode=True)
    runners = {event["Actor"]["Attributes"].get(RUNNER) for event in events} - {None}
    if _containers(api) or not all(map(presence.can_see, runners)):
        return "Kept Docker's images and volumes: a run on this engine is using them, or was a moment ago."
    volumes = [volume["Name"] for volume in api.volumes(filters={"label": LABEL})["Volumes"] or ()]
    images = sorted(api.images(filters={"label": LABEL}), key=lambda image: -image["Created"])
    tags = [tag for image in images for tag in image["RepoTags"] or () if re.match(r"([^/]+/)?trialbox/", tag)]
    tags += {tag for image in api.images(LOADED) for tag in image["RepoTags"] or () if LOADED in tag}.difference(tags)
    stages = [image["Id"] for image in api.images(filters={"label": f"{LABEL}=stage", "dangling": True})]
    removed = [0, 0]
    for index, remove, names in ((0, api.remove_volume, volumes), (1, api.remove_image, stages + tags)):
        for name in names:
            with suppress(APIError):  # Something that is not ours uses it.
                remove(name)
                removed[index] += 1
    return f"Removed {removed[0]} volumes and {removed[1]} images from Docker." if any(removed) else ""
