"""Finds the parts that have arrived ready-made, so that a backend need not build them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from trialbox import assets, loaded
from trialbox.core.agent import Agent
from trialbox.core.documents import read_stored, validate
from trialbox.core.environment import Packages
from trialbox.core.frozen import digest_of
from trialbox.core.shipment import Holding, PackedImage, Shipment
from trialbox.core.task import Task
from trialbox.core.tree import read_tree, tree_digest
from trialbox.sandbox import web
from trialbox.sandbox.shipping import parts
from trialbox.settings import Settings


@dataclass(frozen=True)
class Held:
    image: PackedImage
    holding: Holding


HOST = "the host's packages"


def docker_with(settings: Settings) -> str:
    return f"Docker from {settings.debian_image}"


@cache
def recipe() -> str:
    return digest_of(tree_digest(read_tree(assets.IMAGES)), web.RUNTIME)


def holding_in(folder: Path) -> Holding:
    shipment = validate(Shipment, read_stored(folder / loaded.SHIPMENT), folder / loaded.SHIPMENT)
    return Holding(shipment, folder, (folder / loaded.BLOBS).joinpath)


class Shelf:
    def __init__(self, given: Sequence[Holding], machine: str, settings: Settings, is_host: bool = False) -> None:
        """A backend on the host has a default environment that needs no network."""
        self._given, self._machine, self._is_host = given, machine, is_host
        self._makers = {docker_with(settings), *[HOST] * is_host}

    @cached_property
    def _holdings(self) -> list[Holding]:
        every = (*self._given, *map(holding_in, loaded.bundles()))
        return [holding for holding in every if holding.shipment.machine == self._machine]

    def find(self, task: Task | None, agent: Agent | None = None, servers: Packages | None = None) -> dict[str, Held]:
        """By place. What came with the task goes first."""
        if not self._holdings:
            return {}
        own = [holding for holding in self._holdings if task and task.ref.folder.is_relative_to(holding.folder)]
        found, wanted = {}, parts.of_task(task)
        for holding in own or self._lenders(task):
            if all(part.key in holding.shipment.images for part in wanted):  # They were built for each other.
                found = {part.place: Held(holding.shipment.images[part.key], holding) for part in wanted}
                break
        for part in parts.of_agent(agent, servers):
            if lender := next((one for one in (*own, *self._holdings) if part.key in one.shipment.images), None):
                found[part.place] = Held(lender.shipment.images[part.key], lender)
        return found

    def _lenders(self, task: Task | None) -> list[Holding]:
        """A task from elsewhere borrows only what would have been built the same. An image's name can move on."""
        if (task and task.environment.image) or (parts.is_default(task) and self._is_host):
            return []
        key = parts.of_task(task)[0].key
        found = ((one, one.shipment.images.get(key)) for one in self._holdings if one.shipment.recipe == recipe())
        return [holding for holding, image in found if image and image.maker in self._makers]

    def base(self) -> Held | None:
        """A default environment of any age, to make the keeper from."""
        key = parts.of_task(None)[0].key
        return next((Held(one.shipment.images[key], one) for one in self._holdings if key in one.shipment.images), None)
