"""Makes an image or a volume, if the engine does not have it yet. Every name holds a digest of what went into it."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from docker.errors import APIError, NotFound
from filelock import FileLock

from trialbox.core.frozen import digest_of
from trialbox.core.once import Once
from trialbox.core.sandbox import Say
from trialbox.core.tree import Tree, overlay, tree_digest
from trialbox.sandbox.docker import host
from trialbox.sandbox.docker.container import Engine
from trialbox.sandbox.tools import failure

LABEL = "dev.trialbox"
RUNNER = f"{LABEL}.runner"
LOADED = "trialbox/loaded"


@dataclass(frozen=True)
class Image:
    id: str
    details: Mapping[str, Any]
    origin: str = ""
    """Its id where it was made, if that was on another machine."""

    @property
    def digest(self) -> str:
        return self.origin or self.id


@dataclass(frozen=True)
class Volume:
    name: str
    mountpoint: str


class Builder:
    def __init__(self, engine: Engine, locks: Path, runner: str) -> None:
        self._engine, self._api, self._locks, self._runner = engine, engine.api, locks, runner
        self._images: Once[Image] = Once()
        self._volumes: Once[Volume] = Once()

    def find(self, name: str) -> Image | None:
        try:
            details = self._api.inspect_image(name)
        except NotFound:
            return None
        return Image(details["Id"], details)

    @contextmanager
    def _alone(self, name: str) -> Iterator[None]:
        with FileLock(self._locks / f"{digest_of(name)}.lock"):
            yield

    def image(self, name: str, make: Callable[[], None]) -> Image:
        def find_or_make() -> Image:
            if not (image := self.find(name)):
                with self._alone(name):
                    if not self.find(name):
                        make()
                if not (image := self.find(name)):
                    raise failure(name, ["the engine reported no error, but has no such image"])
            return image

        return self._images.get(name, find_or_make)

    def pull(self, name: str, say: Say) -> None:
        say(f"{name}: pulling")
        follow(name, self._api.pull(name, stream=True, decode=True), say)

    def build(
        self,
        name: str,
        context: Tree,
        say: Say,
        arguments: Mapping[str, str],
        extras: Callable[[], tuple[Tree, Mapping[str, str]]] = lambda: ({}, {}),
        dockerfile: str = "Dockerfile",
    ) -> Image:
        """Extras are further files and arguments that are no part of the image's name, such as the host's mirrors."""
        tag = f"trialbox/{name}:{digest_of(tree_digest(context), dockerfile, dict(arguments))}"

        def make() -> None:
            say(f"{name}: building the image")
            files, more = extras()
            values = {**host.proxies(), **more, **arguments}
            settings = [entry.read().decode() for path, entry in files.items() if path.startswith("host/")]
            bridged = self._api.networks(names=["bridge"]) and not host.on_loopback(*values.values(), *settings)
            with _archive(overlay(context, files)) as archive:
                events = self._api.build(
                    fileobj=archive,
                    custom_context=True,
                    dockerfile=dockerfile,
                    tag=tag,
                    buildargs=values,
                    labels={LABEL: "image"},
                    network_mode=None if bridged else "host",
                    rm=True,
                    forcerm=True,
                    decode=True,
                )
                follow(name, events, say)

        return self.image(tag, make)

    def load(self, tag: str, archive: IO[bytes]) -> None:
        repository, _, version = tag.partition(":")
        self._api.import_image_from_data(archive, repository, version, changes=[f"LABEL {LABEL}=image"])

    def files(self, name: str, tree: Tree) -> Image:
        """An image of nothing but a tree."""
        tag = f"trialbox/{name}:{tree_digest(tree)}"

        def make() -> None:
            with _archive(tree) as archive:
                self.load(tag, archive)

        return self.image(tag, make)

    def volume(self, image: Image, folder: str) -> Volume:
        """A folder of an image. The engine fills an empty volume when it creates a container that mounts it."""
        name = f"trialbox-{folder.rpartition('/')[2]}-{digest_of(image.id)}"

        def fill() -> Volume:
            with self._alone(name):
                mountpoint = self._api.create_volume(name, labels={LABEL: "volume"})["Mountpoint"]
                mount = {"Type": "volume", "Source": name, "Target": folder}
                filler = {
                    "Image": image.id,
                    "Cmd": ["-"],
                    "Labels": {LABEL: "filler", RUNNER: self._runner},
                    "HostConfig": {"Mounts": [mount], "NetworkMode": "none"},
                }
                container = self._engine.create(filler)
                if self._engine.is_podman:  # It does so on starting one, even one with no program to run.
                    with suppress(APIError):
                        self._api.start(container)
                self._api.remove_container(container, v=True)
            return Volume(name, mountpoint)

        return self._volumes.get(name, fill)


@contextmanager
def _archive(tree: Tree) -> Iterator[IO[bytes]]:
    from trialbox.core.archive import write_tar

    with tempfile.TemporaryFile() as file:
        write_tar(tree, file)
        file.seek(0)
        yield file


def follow(what: str, events: Iterator[dict[str, Any]], say: Say) -> None:
    last: deque[str] = deque(maxlen=12)
    for event in events:
        for line in filter(None, map(str.strip, str(event.get("stream") or event.get("status") or "").splitlines())):
            last.append(line)
            say(f"{what}: {line}")
        if error := event.get("errorDetail", {}).get("message") or event.get("error"):  # The second is deprecated.
            raise failure(what, [*last, error])
