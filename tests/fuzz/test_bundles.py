"""A bundle whose checksums are right may still hold anything. It loads whole, or is refused and leaves nothing."""

import hashlib
import io
import json
import shutil
import tarfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import bundles, files
from support.fuzzing import damaged, mutated, seeded
from trialbox import loaded
from trialbox.bundle import container, loading
from trialbox.core.archive import write_tar
from trialbox.core.errors import InputError
from trialbox.core.shipment import Holding
from trialbox.core.tree import file_of, read_tree
from trialbox.engine import shipping
from trialbox.sandbox.shipping.blobs import BlobFolder
from trialbox.sandbox.shipping.flattening import flatten
from trialbox.sandbox.shipping.shelf import Held
from trialbox.settings import Settings

LAYER = {"a": "/", "a/x": "1", "a/y": "=> a/x", "l": "-> a", "a/" + "é" * 80: "2", ".wh.b": ""}
NAMES = st.lists(st.sampled_from(["a", "b", ".", "..", "", ".wh.a", ".wh..wh..opq", ".wh."]), min_size=1, max_size=3)
MEMBERS = st.dictionaries(
    NAMES.map("/".join), st.sampled_from(["/", "x", "-> a", "-> /", "=> a", "=> a/b", "=> ."]), max_size=4
)
TASK = {"task.toml": files.TASK + '[reference]\npatch = "p"\n[mcp_servers.a]\ncommand = ["a"]\n', "p": "x"}


@pytest.fixture
def sound(tmp_path, monkeypatch, bwrap):
    """Its bytes, its manifest and its members."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    content = bundles.bundle(task=TASK).read_bytes()
    manifest = container.Reader(io.BytesIO(content)).manifest
    return content, manifest, {name: Path("b-source", name) for name in manifest["checksums"]}


def require_whole_or_nothing(path):
    shutil.rmtree("data", ignore_errors=True)
    try:
        loading.load(path, Settings(backend="bwrap"), len)
    except InputError:
        assert not loaded.bundles()
    else:
        assert len(loading.listing()) == 1


def resealed(content):
    return content[:-64] + hashlib.sha256(content[:-80]).hexdigest().encode()


def tar_headers_mended(content):
    """So that damage gets past each header's own checksum."""
    blocks = [content[at : at + 512] for at in range(0, len(content), 512)]
    for index, block in enumerate(blocks):
        if block[257:262] == b"ustar":
            blocks[index] = block[:148] + b"%06o\0 " % (256 + sum(block[:148] + block[156:])) + block[156:]
    return b"".join(blocks)


@st.composite
def with_an_odd_header(draw, content):
    starts = [at for at in range(0, len(content), 512) if content[at + 257 : at + 262] == b"ustar"]
    at = draw(st.sampled_from(starts)) + draw(st.sampled_from([0, 1, 100, 108, 124, 130, 136, 156, 157, 345]))
    odd = draw(
        st.sampled_from(
            [b"\xff" * 12, b"\x80" + b"\x7f" * 11, b"7" * 11, b"-1000\0", *map(str.encode, "\0/12356LKSxg")]
        )
    )
    return tar_headers_mended(content[:at] + odd + content[at + len(odd) :])


def broken(content):
    return damaged(content).map(tar_headers_mended) | with_an_odd_header(content)


@seeded(40)
@given(st.data())
def test_the_container(sound, data):
    with suppress(container.BundleError):
        reader = container.Reader(io.BytesIO(resealed(data.draw(broken(sound[0])))))
        for name in reader.manifest["checksums"]:
            reader.copy(name, Path("member"))
            assert Path("member").read_bytes() == sound[2][name].read_bytes()


@seeded(20)
@given(st.data())
def test_the_manifest(sound, data):
    with open("odd", "wb") as file:
        container.write(file, json.dumps(data.draw(mutated([sound[1]]))).encode(), sound[2], {})
    require_whole_or_nothing(Path("odd"))


@seeded(60)
@given(st.data())
def test_its_tasks(sound, data):
    tree, blobs = read_tree(Path("b-source/files")), BlobFolder(Path("blobs"))
    if is_record := data.draw(st.booleans()):
        name = data.draw(st.sampled_from(sorted(name for name in tree if name.endswith(".json"))))
        tree[name] = file_of(json.dumps(data.draw(mutated([json.loads(tree[name].read())]))).encode())
    write_tar(tree, buffer := io.BytesIO())
    content = buffer.getvalue() if is_record else data.draw(broken(buffer.getvalue()))
    made = loading.Manifest(**sound[1]).shipment.model_copy(update={"files": blobs.put(lambda to: to.write(content))})
    shutil.rmtree("out", ignore_errors=True)
    before = {*Path().iterdir(), Path("out")}
    with suppress(InputError):
        shipping.tasks_in(shipping.unpack(made, blobs.path, Path("out")), "mine")
    assert set(Path().iterdir()) == before


@seeded(40)
@given(st.lists(MEMBERS.map(bundles.archive) | broken(bundles.archive(LAYER)), min_size=1, max_size=2))
def test_its_layers(layers):
    blobs, flat = BlobFolder(Path("blobs")), io.BytesIO()
    stored = tuple(blobs.put(lambda file, layer=layer: file.write(layer)) for layer in layers)
    with suppress(InputError):
        image = bundles.image(blobs).model_copy(update={"layers": stored})
        flatten(Held(image, Holding(None, Path(), blobs.path)), flat, Path())
        flat.seek(0)
        with tarfile.open(fileobj=flat) as archive:
            links = tuple(f"{member.name}/" for member in archive if not member.isdir())
            assert not any(name.startswith(("/", *links)) or ".." in name.split("/") for name in archive.getnames())
