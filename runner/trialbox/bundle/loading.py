"""Loads a bundle, all of it or none, and removes one again."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from trialbox import loaded
from trialbox.bundle.container import MANIFEST, BundleError, Reader
from trialbox.bundle.manifest import Manifest
from trialbox.core.documents import validate
from trialbox.core.errors import InputError, check_each, suggest
from trialbox.core.placeholders import machine_name
from trialbox.core.sandbox import Say
from trialbox.engine import shipping
from trialbox.sandbox.choose import NoBackendError, choose_backend
from trialbox.sandbox.host.folders import remove_tree
from trialbox.sandbox.presence import Presence
from trialbox.sandbox.shipping.shelf import Held
from trialbox.settings import Settings
from trialbox.store.durable import sync_folder, write_text


@contextmanager
def _staging() -> Iterator[Path]:
    """No run looks into it. What a killed load left there goes first."""
    loaded.home().mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(loaded.home() / "lock"):
        remove_tree(folder := loaded.home() / "staging")
        try:
            yield folder
        finally:
            remove_tree(folder)


def load(path: Path, settings: Settings, say: Say) -> tuple[Manifest, str, str]:
    """Its manifest, its checksum, and a sentence on the backend."""
    try:
        with path.open("rb") as file:
            reader = Reader(file, say)
            manifest = validate(Manifest, reader.manifest, MANIFEST)
            return manifest, reader.checksum, _load(reader, manifest, settings, say)
    except (BundleError, InputError) as error:
        raise InputError(f"cannot load {path}: {error}\nNothing was loaded.") from None


def _load(reader: Reader, manifest: Manifest, settings: Settings, say: Say) -> str:
    shipment = manifest.shipment
    if any(manifest.checksums.get(f"{loaded.BLOBS}/{digest}") != digest for digest in shipment.blobs):
        raise BundleError("it has been altered: an image or its tasks are not the files that its manifest names.")
    with ExitStack() as stack:
        try:
            backend, isolation = stack.enter_context(choose_backend(settings))
            carrier, machine, outcome = (
                shipping.require_carrier(backend),
                isolation.machine,
                f"Ready on {isolation.backend}.",
            )
        except NoBackendError as error:
            carrier, machine, outcome = None, machine_name("linux"), f"It cannot run yet: {error}"
        if machine != shipment.machine:
            raise BundleError(
                f"it is for {shipment.machine}, and this is {machine}. Make it on a machine of this kind."
            )
        staged = stack.enter_context(_staging())
        _copy_blobs(reader, staged, say)
        holding = shipping.unpack(shipment, (staged / loaded.BLOBS).joinpath, staged)
        check_each(lambda suite: shipping.tasks_in(holding, suite), manifest.suites)
        write_text(staged / MANIFEST, manifest.model_dump_json(indent=1))
        write_text(staged / loaded.SHIPMENT, shipment.model_dump_json())
        if carrier:
            carrier.receive([Held(image, holding) for image in shipment.images.values()], say)
        _commit(staged, loaded.home() / reader.checksum[: loaded.NAME_LENGTH])
    return outcome


def _copy_blobs(reader: Reader, staged: Path, say: Say) -> None:
    sizes = reader.sizes(loaded.BLOBS)
    if (size := sum(sizes.values())) > (free := shutil.disk_usage(loaded.home()).free):
        raise BundleError(f"it needs {size:,} bytes in {loaded.home()}, which has {free:,}. Make room.")
    say("the bundle: copying")
    (staged / loaded.BLOBS).mkdir(parents=True)
    for name in reader.manifest["checksums"]:
        reader.copy(name, staged / name if name in sizes else None)


def _commit(staged: Path, target: Path) -> None:
    """Loading a bundle again mends a copy that was damaged."""
    if target.exists():
        target.rename(staged / "earlier")
    staged.rename(target)
    sync_folder(target.parent)
    remove_tree(target / "earlier")


def listing() -> dict[str, Manifest]:
    return {folder.name: Manifest.model_validate_json((folder / MANIFEST).read_bytes()) for folder in loaded.bundles()}


def remove(name: str, settings: Settings) -> None:
    names = [folder.name for folder in loaded.bundles()]
    if name not in names:
        raise InputError(f"no bundle {name!r} is loaded. {suggest(name, names) if names else ''}".strip())
    presence = Presence(settings.cache_dir)
    with _staging() as staged, presence.gate:
        if presence.others():
            raise InputError("a run is going on, and may be using it. Try again when that has ended.", "busy")
        (loaded.home() / name).rename(staged)
