"""Makes a bundle."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from trialbox import assets, loaded
from trialbox.bundle import container
from trialbox.bundle.inventory import components
from trialbox.bundle.keys import KeyWatch
from trialbox.bundle.manifest import Manifest
from trialbox.bundle.wheels import locked_wheels, own_wheel
from trialbox.core.errors import InputError, check_each
from trialbox.core.sandbox import Say
from trialbox.core.shipment import Holding
from trialbox.core.task import Task
from trialbox.core.tree import Tree
from trialbox.engine import shipping
from trialbox.engine.equipping import equipped
from trialbox.engine.preparing import prepare
from trialbox.engine.wanted import Wanted
from trialbox.sandbox import contents
from trialbox.sandbox.choose import choose_backend
from trialbox.sandbox.host.cache import HostCache
from trialbox.sandbox.shipping.blobs import BlobFolder, sha256_of
from trialbox.sandbox.shipping.shelf import HOST
from trialbox.settings import Settings, variables
from trialbox.store.durable import durable
from trialbox.tasks.discover import find_tasks, source_folder
from trialbox.tasks.shared import SHARED, is_plain_name


def create(
    sources: Sequence[str], wanted: Wanted, out: Path, pythons: Sequence[str], settings: Settings, say: Say
) -> tuple[Manifest, str]:
    """Its manifest and its checksum. The file appears whole or not at all."""
    if os.path.lexists(out):
        raise InputError(f"{out} exists already. Remove it, or give another --out.")
    if not os.access(out.absolute().parent, os.W_OK):
        raise InputError(f"{out.absolute().parent} is not a folder that can be written to. Give another --out.")
    pythons = check_each(_python, dict.fromkeys(pythons or ["{}.{}".format(*sys.version_info)]))
    shipped = assets.names(assets.ADAPTERS)
    if twin := next((one for one in wanted.agents if not one.shipped and loaded.name_of(one.folder) in shipped), None):
        raise InputError(f"{twin.folder}: on the far side, its name would mean the shipped agent. Rename it.")
    suites, watch = _suites(sources, wanted.tasks, settings), _watch(wanted, settings)
    with (
        choose_backend(settings, wanted.private) as (backend, isolation),
        tempfile.TemporaryDirectory(prefix="bundle-", dir=settings.cache_dir) as scratch,
    ):
        shipping.require_carrier(backend)
        # An agent that cannot start must be found out here, where it can still be mended.
        prepare(backend, isolation.machine, wanted.equipped, wanted.agents, say)
        cache = HostCache(settings, contents.SYSTEM_PATH, mounts=True)
        watch.place = "the folder of trialbox itself"
        own = own_wheel(Path(scratch), watch)
        wheels = {python: [own, *locked_wheels(python, isolation.machine, cache, say)] for python in pythons}
        blobs, watch.place = BlobFolder(Path(scratch), watch if watch.has_keys else None), "an image or a task"
        shipment = shipping.pack(
            backend, isolation.machine, suites, wanted.agents, blobs, settings, say, wanted.servers
        )
        if any(image.maker == HOST for image in shipment.images.values()):
            _try_out(shipping.unpack(shipment, blobs.path, Path(scratch, "trial")), suites, wanted, settings, say)
        members = {f"wheels/{wheel.name}": wheel for files in wheels.values() for wheel in files}
        manifest = Manifest(
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            trialbox=version("trialbox"),
            suites={name: len(tasks) for name, tasks in suites.items()},
            agents=tuple(agent.name for agent in wanted.agents if agent.manifest.command),
            components=tuple(components(suites, wanted.agents, shipment, members.values())),
            pythons={python: tuple(wheel.name for wheel in files) for python, files in wheels.items()},
            checksums={name: sha256_of(file) for name, file in members.items()}
            | {f"{loaded.BLOBS}/{digest}": digest for digest in shipment.blobs},
            shipment=shipment,
        )
        members |= {f"{loaded.BLOBS}/{digest}": blobs.path(digest) for digest in shipment.blobs}
        watch.place = "the configuration of an image"
        watch(text := manifest.model_dump_json(indent=1).encode())
        say(f"{out.name}: writing")
        with durable(out) as file:
            return manifest, container.write(file, text, members, installer())


def _try_out(holding: Holding, suites: Iterable[str], wanted: Wanted, settings: Settings, say: Say) -> None:
    """An image of the host's packages lacks the host's other programs, which an agent may have been using."""
    tasks = [equipped(task, wanted.servers) for name in suites for task in shipping.tasks_in(holding, name).values()]
    apart = settings.model_copy(update={"cache_dir": holding.folder / "cache"})
    with choose_backend(apart, wanted.private, [holding]) as (backend, isolation):
        prepare(backend, isolation.machine, tasks if wanted.agents else (), wanted.agents, say)


def _python(name: str) -> str:
    if not re.fullmatch(r"3\.(1[1-9]|[2-9]\d)", name):
        raise InputError(f"--python {name}: give the far side's version as 3.N, from 3.11 on.")
    return name


def _suites(sources: Sequence[str], tasks: Sequence[Task], settings: Settings) -> dict[str, list[Task]]:
    """Each source becomes a suite of its own name."""
    suites: dict[str, list[Task]] = {}
    left = {task.ref.id: task for task in tasks}
    for source in sources:
        folder = source_folder(source)
        name = folder.stem if folder.is_file() else folder.name
        if not (own := [left.pop(found.id) for found in find_tasks([source], settings) if found.id in left]):
            continue
        if name in suites or name == SHARED or not is_plain_name(name):
            raise InputError(f"{source} cannot be a suite named {name!r} in this bundle. Rename its folder.")
        suites[name] = own
    return suites


def _watch(wanted: Wanted, settings: Settings) -> KeyWatch:
    """Tasks and adapters are read first by themselves, so that a refusal can name the file."""
    watch = KeyWatch(variables(), settings.key_variables)
    seen: set[str] = set()
    for owner, tree in _trees(wanted) if watch.has_keys else ():
        for path, entry in tree.items():
            if entry.identity not in seen:
                seen.add(entry.identity)
                watch.place = f"{path}, of {owner},"
                for chunk in entry.chunks():
                    watch(chunk)
    return watch


def _trees(wanted: Wanted) -> Iterator[tuple[str, Tree]]:
    for task in wanted.tasks:
        for tree in (task.workspace, task.hidden, task.solution or {}, task.build_context):
            yield f"task {task.ref.id}", tree
    for agent in wanted.agents:
        yield f"agent {agent.name!r}", contents.adapter_tree(agent)


def installer() -> Mapping[str, bytes]:
    here = Path(__file__).parent
    return {"__main__.py": (here / "installer.py").read_bytes(), "container.py": (here / "container.py").read_bytes()}
