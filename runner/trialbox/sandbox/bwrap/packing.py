"""Makes images with no engine, of what bubblewrap's sandboxes are shown."""

import hashlib
import json
import os
import tarfile
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from trialbox.core import layout
from trialbox.core.frozen import digest_of
from trialbox.core.placeholders import machine_name
from trialbox.core.sandbox import Root, Say
from trialbox.core.shipment import Blob, PackedImage
from trialbox.core.tree import parents
from trialbox.sandbox import contents
from trialbox.sandbox.bwrap import browser, system_files
from trialbox.sandbox.shipping.blobs import CHUNK, BlobFolder, Tap
from trialbox.sandbox.shipping.parts import ROOT, Part
from trialbox.sandbox.shipping.shelf import HOST

Layer = tuple[Blob, str]
"""With the digest of its content."""
_PARTS_OF_THEIR_OWN = (layout.KEEPER, layout.WEB, layout.STOCK)


class HostPacker:
    def __init__(self, blobs: BlobFolder, say: Say) -> None:
        self._blobs, self._say = blobs, say
        self._system_of = cache(system_files.system_of)

    def image(self, part: Part, root: Root, export: Path | None) -> PackedImage:
        """`export` is the archive that the root was made from, if any."""
        self._say(f"{part.title}: packing")
        if part.place != ROOT:
            return _image(part, [self._folder(root.mounts[part.place], part.place)], {})
        if export:
            image = _image(part, [self._export(export)], {"Env": _variables(contents.DEFAULT_ENV)})
            return image.model_copy(update={"id": root.digest.partition("+")[0]})
        systems = [self._system_of((*system_files.DEFAULT, *system_files.owners_of([root.base])))]
        layers = [self._files(systems[0].versions, systems[0].files)]
        if folder := root.mounts.get(browser.FOLDER):
            libraries = system_files.libraries_of(Path(folder, Path(root.env["CHROME_BIN"]).name))
            systems.append(self._system_of((*system_files.FOR_A_BROWSER, *system_files.owners_of(libraries))))
            more = sorted(set(systems[1].files).difference(systems[0].files))
            layers.append(self._files([system.versions for system in systems], more))
        layers += [self._folder(at, place) for place, at in root.mounts.items() if place not in _PARTS_OF_THEIR_OWN]
        packages = " ".join(sorted({"=".join(item) for system in systems for item in system.versions.items()}))
        env = root.env | {"PATH": f"{root.env['PATH']}:{layout.AGENT}/bin"}
        return _image(part, layers, {"Env": _variables(env), "Labels": {"dev.trialbox.packages": packages}})

    def _layer(self, key: object, fill: Callable[[tarfile.TarFile], None]) -> Layer:
        def write(file: Any) -> None:
            tap: Any = Tap(file.write, digest.update)
            with tarfile.TarFile(fileobj=tap, mode="w", format=tarfile.GNU_FORMAT, copybufsize=CHUNK) as archive:
                fill(archive)

        if not self._blobs.recall(key):
            digest = hashlib.sha256()
            blob = self._blobs.put(write)
            self._blobs.note(key, [blob.model_dump(), digest.hexdigest()], blob)
        noted, content = self._blobs.recall(key)
        return Blob(**noted), content

    def _folder(self, source: str, place: str) -> Layer:
        def fill(archive: tarfile.TarFile) -> None:
            _add_folders(archive, parents(place[1:]))
            archive.add(os.path.realpath(source), place[1:], filter=_as_in_an_image)

        return self._layer((source, place, os.stat(source).st_mtime_ns), fill)

    def _files(self, key: object, names: list[str]) -> Layer:
        def fill(archive: tarfile.TarFile) -> None:
            folders = {"etc", "home", "root", "tmp", *(above for name in names for above in parents(name[1:]))}
            _add_folders(archive, folders)
            for name in names:
                if name[1:] not in folders:  # Docker refuses a layer that has a path twice.
                    archive.add(name, recursive=False, filter=_as_in_an_image)
            for name in ("passwd", "group"):
                member = tarfile.TarInfo(f"etc/{name}")
                member.size = len(content := contents.ETC[name].encode())
                archive.addfile(member, BytesIO(content))

        return self._layer((key, digest_of(names), contents.ETC), fill)

    def _export(self, path: Path) -> Layer:
        def fill(archive: tarfile.TarFile) -> None:
            with tarfile.open(path) as source:
                for member in source:
                    archive.addfile(member, source.extractfile(member) if member.isfile() else None)

        return self._layer((str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns), fill)


def _add_folders(archive: tarfile.TarFile, names: Iterable[str]) -> None:
    for name in sorted(names):
        member = tarfile.TarInfo(name)
        member.type, member.mode = tarfile.DIRTYPE, 0o1777 if name == "tmp" else 0o755
        archive.addfile(member)


def _as_in_an_image(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    member.mode &= 0o755
    return member


def _variables(env: Mapping[str, str]) -> list[str]:
    return list(map("=".join, env.items()))


def _image(part: Part, layers: list[Layer], settings: Mapping[str, Any]) -> PackedImage:
    processor = machine_name().partition("/")[2]
    config = json.dumps(
        {
            "architecture": {"x86_64": "amd64", "aarch64": "arm64"}.get(processor, processor),
            "os": "linux",
            "config": settings,
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{content}" for _, content in layers]},
        }
    )
    identity = f"sha256:{hashlib.sha256(config.encode()).hexdigest()}"
    return PackedImage(
        id=identity, title=part.title, config=config, layers=tuple(blob for blob, _ in layers), maker=HOST
    )
