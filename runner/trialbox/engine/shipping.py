"""Packs tasks and agents with their images, and unpacks them on another machine."""

import tarfile
import tempfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

from trialbox import assets, loaded
from trialbox.core.agent import Agent
from trialbox.core.archive import CheckedMember, tar_in_place, write_tar
from trialbox.core.errors import InputError
from trialbox.core.mcp import Server, packages_of
from trialbox.core.sandbox import Backend, Say
from trialbox.core.shipment import Holding, PackedImage, Shipment
from trialbox.core.task import Task
from trialbox.core.tree import Tree, file_of, overlay, read_entry, read_tree, under, write_tree
from trialbox.core.zips import write_zip
from trialbox.engine.baking import baked_files
from trialbox.engine.equipping import equipped
from trialbox.sandbox import contents
from trialbox.sandbox.shipping import parts
from trialbox.sandbox.shipping.blobs import BlobFolder, expanded
from trialbox.sandbox.shipping.carrier import Carrier
from trialbox.sandbox.shipping.shelf import recipe
from trialbox.settings import Settings
from trialbox.tasks import packed
from trialbox.tasks.shared import is_plain_name


def require_carrier(backend: Backend) -> Carrier:
    if not isinstance(backend, Carrier):
        raise InputError("this backend cannot use images, which is how environments travel. Use docker or bwrap.")
    return backend


def pack(
    backend: Backend,
    machine: str,
    suites: Mapping[str, Sequence[Task]],
    agents: Collection[Agent],
    blobs: BlobFolder,
    settings: Settings,
    say: Say,
    servers: Mapping[str, Server] | None = None,
) -> Shipment:
    """Of `servers`, which a run will add to the tasks, only the packages go along."""
    if settings.rootfs:
        raise InputError("--rootfs cannot travel. Give the tasks an image, and name its file under [exported_images].")
    tasks = [task for suite in suites.values() for task in suite]
    with tempfile.TemporaryDirectory(dir=settings.cache_dir) as scratch:
        packed.write_suites(suites, Path(scratch, loaded.SUITES))
        stored = read_tree(Path(scratch))
        layers = {name: file for task in tasks for name, file in baked_files(settings.cache_dir, task).items()}
        baked = {f"{loaded.BAKED}/{name}": read_entry(str(file)) for name, file in layers.items()}
        adapters = _adapters(agents, Path(scratch))
        files = blobs.put(lambda file: write_tar(overlay(stored, baked, adapters), file))
    images = _images(
        require_carrier(backend), [*tasks, *(equipped(task, servers) for task in tasks if servers)], agents, blobs, say
    )
    return Shipment(machine=machine, recipe=recipe(), images=images, files=files)


def _images(
    backend: Carrier, tasks: Sequence[Task], agents: Collection[Agent], blobs: BlobFolder, say: Say
) -> dict[str, PackedImage]:
    """The default environment is always among them, since the keeper is made from it."""
    images: dict[str, PackedImage] = {}
    missing: dict[str, parts.Part] = {}
    needs = [(task, None, packages_of(task.servers.values())) for task in tasks]
    for task, agent, servers in (*needs, *((None, agent, None) for agent in (None, *agents))):
        found = backend.shelf.find(task, agent, servers)
        for part in (*parts.of_task(task), *parts.of_agent(agent, servers)):
            if not (held := found.get(part.place)):
                missing.setdefault(part.key, part)
            elif part.key not in images:
                is_current = held.holding.shipment.recipe == recipe()
                images[part.key] = held.image if is_current else held.image.model_copy(update={"maker": ""})
                for layer in held.image.layers:
                    blobs.adopt(layer, held.holding.fetch(layer.digest))
    return images | backend.pack([part for key, part in missing.items() if key not in images], blobs, say)


def _adapters(agents: Iterable[Agent], scratch: Path) -> Tree:
    """A shipped one comes with trialbox. A zip stays one, since a folder is read by other rules."""
    trees: dict[str, Tree] = {}
    for agent in (agent for agent in agents if agent.files and not agent.shipped):
        place, own = f"{loaded.AGENTS}/{agent.folder.name}", contents.adapter_tree(agent)
        tree = under(place, own)
        if agent.folder.is_file():
            write_zip(own, scratch / agent.folder.name)
            tree = {place: file_of((scratch / agent.folder.name).read_bytes())}
        if trees.setdefault(name := loaded.name_of(agent.folder), tree) != tree:
            raise InputError(f"two adapters have the name {name!r}. Rename one.")
    return overlay(*trees.values())


def unpack(shipment: Shipment, fetch: Callable[[str], Path], folder: Path) -> Holding:
    """Into a folder that holds none of its files yet."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with expanded(shipment.files, fetch(shipment.files.digest), folder) as file:
        try:
            with tarfile.open(fileobj=file, mode="r:", encoding="utf-8", tarinfo=CheckedMember) as archive:
                _require_contained(archive)
            write_tree(tar_in_place(Path(file.name)), folder)
        except tarfile.TarError as error:
            raise InputError(f"its tasks are not in a whole archive: {error}. Make it again.") from None
    return Holding(shipment, folder.resolve(), fetch)


def _require_contained(members: Iterable[tarfile.TarInfo]) -> None:
    """Links are for an adapter's own use, and nothing is written through one."""
    is_folder: dict[str, bool] = {}
    for member in members:
        steps, above = member.name.split("/"), member.name.rpartition("/")[0]
        is_placed = is_folder.get(above) if above else member.name in (loaded.SUITES, loaded.AGENTS, loaded.BAKED)
        may_link = steps[0] == loaded.AGENTS and len(steps) > 2
        is_usual = member.isdir() or (member.type == tarfile.REGTYPE and above) or (member.issym() and may_link)
        if not (is_placed and is_usual and is_plain_name(steps[-1])) or member.sparse or member.name in is_folder:
            raise InputError(f"the path {member.name!r} escapes from its place. Do not trust this file.")
        is_folder[member.name] = member.isdir()


def tasks_in(holding: Holding, suite: str) -> dict[str, Task]:
    folder = holding.folder / loaded.SUITES / suite
    return {name: packed.load(packed.file_of(folder, name)) for name in packed.ids_in(folder)}


def agent_in(holding: Holding, agent: Agent) -> Agent:
    """`agent` may have come from another machine."""
    if agent.shipped:
        return agent.model_copy(update={"folder": assets.ADAPTERS / agent.folder.name})
    folder = holding.folder / loaded.AGENTS / agent.folder.name if agent.files else Path()
    return agent.model_copy(update={"folder": folder, "root": ""})
