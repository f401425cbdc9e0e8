"""Images out of an engine and into one, as streams."""

import json
import posixpath
import shutil
import tarfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import IO, Any

from docker import APIClient
from docker.errors import create_api_error_from_http_exception
from requests import HTTPError

from trialbox.core.frozen import digest_of
from trialbox.core.sandbox import Say
from trialbox.core.shipment import Blob, PackedImage
from trialbox.sandbox.docker.builder import LOADED, Builder, Image, follow
from trialbox.sandbox.docker.container import ENGINE_ERRORS
from trialbox.sandbox.shipping.blobs import CHUNK, BlobFolder, chunks_of
from trialbox.sandbox.shipping.parts import Part
from trialbox.sandbox.shipping.shelf import Held

_LARGEST_DOCUMENT = 1 << 22


def _tag_of(image: PackedImage) -> str:
    return f"{LOADED}:{image.name}"


class Carriage:
    def __init__(self, api: APIClient, builder: Builder) -> None:
        self._api, self._builder = api, builder

    def packed(self, ids: Sequence[tuple[Part, str]], blobs: BlobFolder, maker: str) -> dict[str, PackedImage]:
        _save(self._api, {name for _, name in ids if not blobs.recall(name)}, blobs)
        return {
            part.key: PackedImage(id=name, title=part.title, maker=maker, **blobs.recall(name)) for part, name in ids
        }

    def image(self, held: Held, say: Say) -> Image:
        image = self._builder.image(_tag_of(held.image), lambda: self.receive([held], say))
        return replace(image, origin=held.image.id)

    def receive(self, images: Sequence[Held], say: Say) -> None:
        missing = {tag: held for held in images if not self._builder.find(tag := _tag_of(held.image))}
        try:
            if missing:
                say("images: loading them into the engine")
                follow("the images", self._api.load_image(_archive([*missing.values()]), quiet=True), lambda _: None)
        except BaseException:
            for tag in missing:
                with suppress(*ENGINE_ERRORS):
                    self._api.remove_image(tag)
            raise


def _save(api: APIClient, wanted: Collection[str], blobs: BlobFolder) -> None:
    """One request takes them all, so that the engine sends a shared layer once."""
    if wanted:
        files, packed = _saved(api, wanted, blobs), {}
        for item in json.loads(files["manifest.json"]):
            config = json.loads(text := files[item["Config"]])
            layers = [files[name] for name in item["Layers"]]
            packed[_likeness(config["rootfs"]["diff_ids"], config.get("config"))] = text, layers
        for name in wanted:
            details = api.inspect_image(name)
            text, layers = packed[_likeness(details["RootFS"]["Layers"], details["Config"])]
            blobs.note(name, {"config": text, "layers": [layer.model_dump() for layer in layers]}, *layers)


def _likeness(layers: Sequence[str], settings: Mapping[str, Any] | None) -> str:
    """All that a sandbox takes from an image. With containerd's store, an archive does not hold the image's id."""
    return digest_of(layers, [(settings or {}).get(key) or None for key in ("Env", "User", "WorkingDir", "Volumes")])


def _saved(api: APIClient, names: Collection[str], blobs: BlobFolder) -> dict[str, Any]:
    """The text of each document in the archive, and a blob for each layer."""
    files: dict[str, str | Blob] = {}
    links = {}
    with api.get(
        f"{api.base_url}/v{api.api_version}/images/get", params={"names": sorted(names)}, stream=True
    ) as reply:
        try:
            reply.raise_for_status()
        except HTTPError as error:
            create_api_error_from_http_exception(error)
        with tarfile.open(fileobj=reply.raw, mode="r|", bufsize=CHUNK) as archive:
            for member in archive:
                if member.issym():
                    links[member.name] = posixpath.normpath(f"{member.name}/../{member.linkname}")
                elif member.isfile() and (content := archive.extractfile(member)):
                    files[member.name] = _kept(content, member.size, blobs)
    return files | {name: files[target] for name, target in links.items()}


def _kept(content: IO[bytes], size: int, blobs: BlobFolder) -> str | Blob:
    if size <= _LARGEST_DOCUMENT:
        content = BytesIO(data := content.read())
        with suppress(ValueError):
            json.loads(text := data.decode())
            return text
    return blobs.put(partial(shutil.copyfileobj, content, length=CHUNK))


def _archive(images: Sequence[Held]) -> Iterator[bytes]:
    def member(name: str, size: int, chunks: Iterator[bytes]) -> Iterator[bytes]:
        header = tarfile.TarInfo(name)
        header.size = size
        yield header.tobuf(tarfile.GNU_FORMAT)
        yield from chunks
        yield from filter(None, [bytes(-size % tarfile.BLOCKSIZE)])

    listing = [
        {
            "Config": f"{held.image.name}.json",
            "RepoTags": [_tag_of(held.image)],
            "Layers": [f"{layer.digest}.tar" for layer in held.image.layers],
        }
        for held in images
    ]
    documents = {f"{held.image.name}.json": held.image.config for held in images}
    for name, text in (documents | {"manifest.json": json.dumps(listing)}).items():
        yield from member(name, len(text.encode()), iter([text.encode()]))
    for layer, holding in {layer: held.holding for held in images for layer in held.image.layers}.items():
        yield from member(f"{layer.digest}.tar", layer.size, chunks_of(layer, holding.fetch(layer.digest)))
    yield bytes(2 * tarfile.BLOCKSIZE)
