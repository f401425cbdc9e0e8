"""Small bundles with no wheels, whose one image is a few files."""

import io
import json
import tarfile
from pathlib import Path

from support import files
from trialbox.bundle import container
from trialbox.bundle.creating import installer
from trialbox.bundle.manifest import Manifest
from trialbox.core.archive import write_tar
from trialbox.core.placeholders import machine_name
from trialbox.core.shipment import PackedImage, Shipment
from trialbox.core.tree import overlay, read_tree
from trialbox.sandbox.shipping import parts
from trialbox.sandbox.shipping.blobs import BlobFolder
from trialbox.sandbox.shipping.shelf import recipe
from trialbox.tasks import packed
from trialbox.tasks.discover import find_tasks

DOCKER = "Docker from debian:trixie-slim"
KINDS = {"/": tarfile.DIRTYPE, "->": tarfile.SYMTYPE, "=>": tarfile.LNKTYPE}


def archive(members):
    """A member is a file's text, "/" for a folder, "-> target" for a link or "=> target" for a hard link."""
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as tar:
        for name, text in members.items():
            member, (mark, _, target) = tarfile.TarInfo(name), text.partition(" ")
            if mark in KINDS:
                member.type, member.linkname = KINDS[mark], target
            else:
                member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def image(blobs, *layers, name="sha256:made-up", maker=""):
    stored = tuple(blobs.put(lambda file, layer=layer: file.write(archive(layer))) for layer in layers)
    return PackedImage(id=name, title="the image", config="{}", layers=stored, maker=maker)


def shipment(folder, layer=(("usr", "/"),), own_files=None, task=(), maker=DOCKER, **changes):
    """Of the suite `mine`."""
    blobs, found = BlobFolder(Path(folder, "blobs")), find_tasks([files.task(Path(folder, "calc"), task)])[0].load()
    packed.write_suites({"mine": [found]}, Path(folder, "files/suites"))
    tree = overlay(read_tree(Path(folder, "files")))
    stored = blobs.put(lambda file: file.write(archive(own_files)) if own_files else write_tar(tree, file))
    images = {parts.of_task(found)[0].key: image(blobs, dict(layer), name=str(folder), maker=maker)}
    return Shipment(**{"machine": machine_name(), "recipe": recipe(), "images": images, "files": stored} | changes)


def bundle(name="b", more=(), edit=lambda manifest: None, **keys):
    made = shipment(f"{name}-source", **keys)
    members = {f"blobs/{digest}": Path(f"{name}-source/blobs", digest) for digest in made.blobs}
    checksums = {name: path.name for name, path in members.items()}
    facts = {"created": "2027-01-01", "trialbox": "0", "suites": {"mine": 1}, "agents": (), "components": ()}
    manifest = Manifest(**facts, pythons={"3.99": ()}, checksums=checksums, shipment=made).model_dump()
    edit(manifest)
    with open(name, "wb") as file:
        container.write(file, json.dumps(manifest).encode(), members | dict(more), installer())
    return Path(name)
