"""The Docker backend."""

import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import docker

from trialbox.core import layout
from trialbox.core.agent import Agent
from trialbox.core.environment import Environment
from trialbox.core.errors import InputError
from trialbox.core.sandbox import Isolation, Root, Say
from trialbox.core.task import Task
from trialbox.sandbox import contents
from trialbox.sandbox.docker.builder import LABEL, Builder
from trialbox.sandbox.docker.container import ENGINE_ERRORS, ContainerPipe
from trialbox.sandbox.docker.images import Images
from trialbox.sandbox.kept import Fleet
from trialbox.settings import Settings


class DockerBackend:
    def __init__(self, settings: Settings, private: Sequence[Path]) -> None:
        self._settings = settings
        self._owner = secrets.token_hex(8)
        self._fleet = Fleet(lambda spec: ContainerPipe(self._api, spec, {LABEL: self._owner}))
        self.open = self._fleet.open

    def probe(self) -> Isolation:
        try:
            self._api = docker.from_env(timeout=300, max_pool_size=2 * self._settings.jobs + 8).api
            engine = self._api.info()
        except ENGINE_ERRORS as error:
            cause = "may not use" if "Permission" in str(error) else "cannot reach"
            raise InputError(f"this user {cause} a Docker engine. Start one, or point DOCKER_HOST at one.") from None
        if engine["OSType"] != "linux":
            raise InputError("the Docker engine runs Windows containers. Switch it to Linux containers.")
        self._builder = Builder(self._api, self._settings.cache_dir / "locks")
        self._images = Images(self._builder, self._settings, engine["Architecture"])
        supported = {"memory": engine.get("MemoryLimit"), "processes": engine.get("PidsLimit"), "cpu": False}
        return Isolation(
            backend="docker",
            version=engine["ServerVersion"],
            machine=engine["Architecture"],
            enforced=tuple(name for name in (*contents.SEALED, "memory") if supported.get(name, True)),
            not_enforced=tuple(name for name, can in supported.items() if not can),
        )

    def prepare(self, task: Task | None, agent: Agent | None, say: Say) -> Root:
        try:
            return self._prepare(task, agent, say)
        except ENGINE_ERRORS as error:
            what = f"task {task.ref.id}" if task else "the default environment"
            raise InputError(f"Docker cannot prepare {what}: {getattr(error, 'explanation', error)}") from None

    def _prepare(self, task: Task | None, agent: Agent | None, say: Say) -> Root:
        images, volume = self._images, self._builder.volume
        keeper = volume(images.keeper(say), layout.KEEPER)
        # Without a network the engine leaves /etc/hosts empty. This path is on the engine's machine, not the runner's.
        mounts = {layout.KEEPER: keeper.name, "/etc/hosts": f"{keeper.mountpoint}/etc/hosts"}
        if task and task.environment != Environment():
            image, own_image = images.environment(task, say), None
        else:
            own_image = agent.manifest.install.image if agent else None
            image = images.agent(own_image, agent, say) if own_image and agent else images.base(say)
        if agent and agent.manifest.install.npm and not own_image:
            mounts[layout.AGENT] = volume(images.packages(agent, say), layout.AGENT).name
        if agent and agent.files:
            mounts[layout.ADAPTER] = volume(images.adapter(agent), layout.ADAPTER).name
        config = image.details["Config"] or {}
        # A volume that an image declares would be writable, with no cap. An empty source hides it instead.
        mounts = dict.fromkeys(config.get("Volumes") or (), "") | mounts
        env = {"PATH": contents.SYSTEM_PATH} | dict(item.split("=", 1) for item in config.get("Env") or ())
        return Root(digest=image.id, base=image.id, mounts=mounts, env=env)

    def close(self) -> None:
        """The engine removes a container by itself once its keeper has exited. One that lingers is forced."""
        self._fleet.close()
        patience = time.monotonic() + 1
        with suppress(*ENGINE_ERRORS):
            while left := self._api.containers(all=True, quiet=True, filters={"label": f"{LABEL}={self._owner}"}):
                if time.monotonic() > patience + 30:
                    return
                for container in left if time.monotonic() > patience else ():
                    with suppress(*ENGINE_ERRORS):
                        self._api.remove_container(container["Id"], force=True, v=True)
                time.sleep(0.01)
