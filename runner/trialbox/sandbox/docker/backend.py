"""The Docker backend."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import docker

from trialbox.core import layout
from trialbox.core.agent import Agent
from trialbox.core.environment import Packages
from trialbox.core.errors import InputError
from trialbox.core.limits import MB
from trialbox.core.placeholders import machine_name
from trialbox.core.sandbox import Isolation, Root, Say
from trialbox.core.shipment import PackedImage
from trialbox.core.task import Task
from trialbox.sandbox import contents, web
from trialbox.sandbox.choose import Context
from trialbox.sandbox.docker import leftovers
from trialbox.sandbox.docker.builder import LABEL, RUNNER, Builder, Image
from trialbox.sandbox.docker.container import ENGINE_ERRORS, ContainerPipe, Engine
from trialbox.sandbox.docker.images import Images
from trialbox.sandbox.docker.unpacking import Unpacker
from trialbox.sandbox.fleet import Fleet
from trialbox.sandbox.host.cache import HostCache
from trialbox.sandbox.shipping import parts
from trialbox.sandbox.shipping.parts import Part
from trialbox.sandbox.shipping.shelf import Held, Shelf, docker_with
from trialbox.sandbox.system import sandbox_on
from trialbox.sandbox.workplace import variables_of, workplace_of

if TYPE_CHECKING:
    from trialbox.sandbox.docker.carrying import Carriage
    from trialbox.sandbox.shipping.blobs import BlobFolder


def _connect(version: str, timeout: int) -> docker.APIClient:
    api = docker.from_env(version=version, timeout=timeout, max_pool_size=256).api
    api.trust_env = False  # Or REQUESTS_CA_BUNDLE would replace the engine's own certificate authority.
    return api


@contextmanager
def _preparing(task: Task | None) -> Iterator[None]:
    try:
        yield
    except ENGINE_ERRORS as error:
        what = f"task {task.ref.id}" if task else "the default environment"
        raise InputError(f"Docker cannot prepare {what}: {getattr(error, 'explanation', error)}") from None


class DockerBackend:
    def __init__(self, context: Context) -> None:
        self._settings, self._presence, self._holdings = context.settings, context.presence, context.holdings
        self._cache = HostCache(context.settings, contents.SYSTEM_PATH, mounts=True)
        labels = {LABEL: "sandbox", RUNNER: self._presence.name}
        self._fleet = Fleet(lambda spec: sandbox_on(ContainerPipe(self._engine, spec, labels), spec))
        self.open = self._fleet.open

    @cached_property
    def _connected(self) -> tuple[docker.APIClient, dict[str, Any], dict[str, Any]]:
        """A client, and what the engine says of its version and of itself."""
        if os.environ.get("DOCKER_HOST", "").startswith("ssh:"):
            raise InputError("ssh:// engines are not supported. Forward its socket with `ssh -L`, and name that.")
        try:
            version = _connect("1.41", 15).version(api_version=False)
            api = _connect(version["ApiVersion"], 300)
            return api, version, api.info()
        except ENGINE_ERRORS as error:
            if "SSL" in str(error):
                raise InputError(f"the Docker engine's TLS failed. Check its certificates. {error}") from None
            if "Permission" in str(error):
                raise InputError(
                    "this user may not use the Docker engine. Join the group that owns its socket."
                ) from None
            raise InputError(
                "this user cannot reach a Docker engine. Start one, or point DOCKER_HOST at one."
            ) from None

    @property
    def _api(self) -> docker.APIClient:
        return self._connected[0]

    @cached_property
    def _carriage(self) -> "Carriage":
        from trialbox.sandbox.docker.carrying import Carriage

        return Carriage(self._api, self._builder)

    def probe(self) -> Isolation:
        _, version, engine = self._connected
        if engine["OSType"] != "linux":
            raise InputError("the Docker engine runs Windows containers. Switch it to Linux containers.")
        self._machine = machine_name("linux", engine["Architecture"])
        is_podman = any("Podman" in part["Name"] for part in version.get("Components") or ())
        self._engine = Engine(self._api, engine["NCPU"] if engine.get("CpuCfsQuota") else 0, is_podman)
        self._builder = Builder(self._engine, self._settings.cache_dir / "locks", self._presence.name)
        self._images = Images(self._builder, self._settings, self._machine)
        self.shelf = Shelf(self._holdings, self._machine, self._settings)
        self._unpacker = Unpacker(self._engine, self._presence.name)
        # Where the engine cannot limit memory or processes, the keeper still samples them.
        return Isolation.without(
            () if self._engine.cpus else ("cpu",),
            backend="docker",
            version="Podman " * is_podman + engine["ServerVersion"],
            machine=self._machine,
            cpus=engine["NCPU"],
            memory_mb=engine["MemTotal"] // MB,
        )

    def prepare(self, task: Task | None, agent: Agent | None, say: Say, servers: Packages | None = None) -> Root:
        with _preparing(task):
            return self._prepare(task, agent, say, servers)

    def image_of(self, task: Task, say: Say) -> Image:
        with _preparing(task):
            return self._native(self._images.environment(task, say), f"task {task.ref.id}")

    def export(self, task: Task, image: Image, file: IO[bytes]) -> None:
        with _preparing(task):
            self._unpacker.whole(image, file)

    def _native(self, image: Image, owner: str) -> Image:
        if (machine := machine_name("linux", image.details["Architecture"])) != self._machine:
            raise InputError(
                f"{owner}: its image is for {machine}, and the engine is {self._machine}. Emulation would skew time "
                "limits, so use an engine of that kind."
            )
        return image

    def _archive(self, image: Image, everything: bool, folder: str) -> Path:
        def fill(place: Path) -> None:
            self._unpacker.folder(image, folder, place / "files.tar", everything)

        return self._cache.entry("workspace", (image.id, folder, everything), fill) / "files.tar"

    def _image(self, part: Part, held: Held | None, say: Say) -> Image:
        return self._carriage.image(held, say) if held else self._images.of(part, say)

    def _prepare(self, task: Task | None, agent: Agent | None, say: Say, servers: Packages | None) -> Root:
        images, volume, held = self._images, self._builder.volume, self.shelf.find(task, agent, servers)
        keeper = volume(images.keeper(self._image(parts.of_task(None)[0], self.shelf.base(), say), say), layout.KEEPER)
        # Without a network the engine leaves /etc/hosts empty. This path is on the engine's machine, not the runner's.
        mounts = {layout.KEEPER: keeper.name, "/etc/hosts": f"{keeper.mountpoint}/etc/hosts"}
        made = {
            part.place: self._image(part, held.get(part.place), say)
            for part in (*parts.of_task(task), *parts.of_agent(agent, servers))
        }
        image, owner = made.pop(parts.ROOT), f"task {task.ref.id}" if task else "the default environment"
        if agent and parts.is_root_of(agent, task):
            image, owner = made.pop(layout.AGENT), f"agent {agent.name!r}"
        elif agent and parts.is_default(task) and (own := agent.manifest.install.image) and not held:
            image = images.agent(agent, own, say)
            made.pop(layout.AGENT, None)
        self._native(image, owner)
        mounts |= {place: volume(part, place).name for place, part in made.items()}
        if agent and agent.files:
            mounts[layout.ADAPTER] = volume(images.adapter(agent), layout.ADAPTER).name
        config = image.details["Config"] or {}
        # A volume that an image declares would be writable, with no cap. An empty source hides it instead.
        mounts = dict.fromkeys(config.get("Volumes") or (), "") | mounts
        env = {"PATH": contents.SYSTEM_PATH} | variables_of(config)
        digest = image.digest
        if layout.WEB in made:
            env |= web.variables(env["PATH"], env.get("CHROME_BIN", web.DEBIAN_CHROMIUM))
            digest = web.digest_with(digest, made[layout.WEB].digest, made[layout.STOCK].digest)
        place = workplace_of(task, config, self._settings.writable_system)
        root = Root(digest=digest, base=image.id, mounts=mounts, env=env)
        return place.applied(root, partial(self._archive, image, place.is_root))

    def pack(self, wanted: Sequence[Part], blobs: "BlobFolder", say: Say) -> dict[str, PackedImage]:
        ids = []
        for part in wanted:
            with _preparing(part.task):
                ids.append((part, self._native(self._images.of(part, say), part.title).id))
        say("images: packing")
        with _preparing(None):
            return self._carriage.packed(ids, blobs, docker_with(self._settings))

    def receive(self, images: Sequence[Held], say: Say) -> None:
        with _preparing(None):
            self._carriage.receive(images, say)

    def close(self) -> None:
        self._fleet.close()
        with suppress(*ENGINE_ERRORS):
            leftovers.await_removal(self._api, self._presence.name)

    def sweep(self) -> int:
        return leftovers.sweep(self._api, self._presence)

    def clear(self) -> str:
        return leftovers.clear(self._api, self._presence)
