import io
import tarfile
from pathlib import Path

import pytest

from support import bundles, files
from trialbox.agents.catalog import load_agent
from trialbox.core.environment import Packages
from trialbox.core.shipment import Holding
from trialbox.sandbox.shipping import parts
from trialbox.sandbox.shipping.blobs import BlobFolder
from trialbox.sandbox.shipping.flattening import flatten
from trialbox.sandbox.shipping.shelf import Held
from trialbox.tasks.discover import find_tasks

LOWER = {"a": "/", "a/x": "1", "a/y": "=> a/x", "a/b": "/", "a/b/z": "2", "c": "3"}
FLAT = LOWER | {"a/y": "1"}


def flattened(*layers, only=""):
    blobs, buffer = BlobFolder(Path("blobs")), io.BytesIO()
    flatten(Held(bundles.image(blobs, *layers), Holding(None, Path(), blobs.path)), buffer, Path(), only)
    buffer.seek(0)
    with tarfile.open(fileobj=buffer) as tar:
        shown = {tarfile.DIRTYPE: lambda _: "/", tarfile.SYMTYPE: lambda member: f"-> {member.linkname}"}
        return {one.name: shown.get(one.type, lambda m: tar.extractfile(m).read().decode())(one) for one in tar}


@pytest.mark.parametrize(
    "upper, expected",
    [
        ({"./": "/", "./c": "4"}, FLAT | {"c": "4"}),
        ({"a/x": "5"}, FLAT | {"a/x": "5"}),
        ({"a/.wh.x": "", "a/.wh.b": ""}, {"a": "/", "a/y": "1", "c": "3"}),
        ({"a/new": "6", "a/.wh..wh..opq": ""}, {"a": "/", "a/new": "6", "c": "3"}),
        ({"a": "-> c"}, {"a": "-> c", "c": "3"}),
        ({"c": "/", "c/d": "=> a/b/z"}, FLAT | {"c": "/", "c/d": "2"}),
    ],
)
def test_layers_are_laid_as_an_engine_lays_them(upper, expected):
    assert flattened(LOWER, upper) == expected


def test_one_folder_keeps_a_file_whose_other_name_is_outside():
    assert flattened(LOWER, {"a/b/w": "=> c"}, only="/a/b") == {"w": "3", "z": "2"}


def test_keys_stay_what_stored_bundles_hold():
    table = '[environment]\nweb = true\npip = ["six"]\nweb_packages = ["left-pad"]\n'
    task = find_tasks([files.task(changes={"task.toml": files.TASK + table})])[0].load()
    agent = load_agent(files.agent("a", "true", '[install]\nnpm = ["left-pad@1.3.0"]\n'))
    found = (*parts.of_task(None), *parts.of_task(task), *parts.of_agent(agent, Packages(npm=("x",))))
    assert [(part.place, part.key) for part in found] == [
        ("/", "cc57acca44e6941a6d12"),
        ("/", "59893056df0fb3c818da"),
        ("/opt/web", "13fa080565aaca89923f"),
        ("/opt/stock", "d1d0ccfe26e9208f1472"),
        ("/opt/mcp", "b06885acfbe4bc48c3b2"),
        ("/opt/agent", "01351a7f5e874a7d437f"),
    ]
