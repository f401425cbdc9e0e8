"""What a backend adds, if its environments can go to another machine."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from trialbox.core.sandbox import Say
from trialbox.core.shipment import PackedImage
from trialbox.sandbox.shipping.blobs import BlobFolder
from trialbox.sandbox.shipping.parts import Part
from trialbox.sandbox.shipping.shelf import Held, Shelf


@runtime_checkable
class Carrier(Protocol):
    shelf: Shelf

    def pack(self, parts: Sequence[Part], blobs: BlobFolder, say: Say) -> dict[str, PackedImage]:
        """Build what is missing. The images come by the keys of their parts."""

    def receive(self, images: Sequence[Held], say: Say) -> None:
        """Take them all now, or none. Otherwise each is taken when a task first needs it."""
