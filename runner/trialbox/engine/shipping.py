"""Packs tasks and agents with their images, and unpacks them on another machine."""

import tarfile
import tempfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

from trialbox import assets, loaded
from trialbox.core.agent import Agent
from trialbox.core.archive import tar_in_place, write_tar
from trialbox.core.errors import InputError
from trialbox.core.mcp import Server, packages_of
from trialbox.core.sandbox import Backend, Say
from trialbox.core.shipment import Holding, PackedImage, Shipment
from trialbox.core.task import Task
from trialbox.core.tree import Tree, overlay, read_entry, read_tree, write_tree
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
    tasks = [task for suite in suites.values() for task in suite]
    with tempfile.TemporaryDirectory(dir=settings.cache_dir) as scratch:
        packed.write_suites(suites, Path(scratch, loaded.SUITES))
        layers = {name: file for task in tasks for name, file in baked_files(settings.cache_dir, task).items()}
        baked = {f"{loaded.BAKED}/{name}": read_entry(str(file)) for name, file in layers.items()}
        files = blobs.put(lambda file: write_tar(overlay(read_tree(Path(scratch)), baked, _adapters(agents)), file))
    images = _images(require_carrier(backend), [equipped(task, servers or {}) for task in tasks], agents, blobs, say)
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
                images[part.key] = held.image
                for layer in held.image.layers:
                    blobs.adopt(layer, held.holding.fetch(layer.digest))
    return images | backend.pack([part for key, part in missing.items() if key not in images], blobs, say)


def adapter_name(agent: Agent) -> str | None:
    """Its folder among a shipment's files. A shipped adapter comes with trialbox."""
    if agent.shipped or not agent.files:
        return None
    return agent.folder.stem if agent.folder.is_file() else agent.folder.name


def _adapters(agents: Iterable[Agent]) -> Tree:
    trees: dict[str, Tree] = {}
    for agent in agents:
        if (name := adapter_name(agent)) and trees.setdefault(name, tree := contents.adapter_tree(agent)) != tree:
            raise InputError(f"two adapters have the folder name {name!r}. Rename one.")
    return {f"{loaded.AGENTS}/{name}/{path}": entry for name, tree in trees.items() for path, entry in tree.items()}


def unpack(shipment: Shipment, fetch: Callable[[str], Path], folder: Path) -> Holding:
    """Into a folder that holds none of its files yet."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with expanded(shipment.files, fetch(shipment.files.digest), folder) as file:
        try:
            with tarfile.open(fileobj=file, mode="r:", encoding="utf-8") as archive:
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
    names = (agent.folder.name, agent.folder.stem) if agent.files else ()
    folder = next(filter(Path.is_dir, (holding.folder / loaded.AGENTS / name for name in names)), Path())
    return agent.model_copy(update={"folder": folder, "root": ""})
