"""The version and the licence of all that goes into a bundle, as its makers state them."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from email.parser import BytesHeaderParser
from pathlib import Path

from trialbox import assets
from trialbox.bundle.manifest import UNKNOWN, Component
from trialbox.core.agent import Agent
from trialbox.core.frozen import digest_of
from trialbox.core.shipment import Shipment
from trialbox.core.task import Task

_LABEL = "org.opencontainers.image.licenses"
_IN_AN_IMAGE = "each package's own, in /usr/share/doc or beside its files"


def components(
    suites: Mapping[str, Sequence[Task]], agents: Iterable[Agent], shipment: Shipment, wheels: Iterable[Path]
) -> Iterator[Component]:
    for name, tasks in suites.items():
        licence = "MIT" if all(task.ref.folder.is_relative_to(assets.DATASETS) for task in tasks) else UNKNOWN
        yield Component(kind="suite", name=name, version=digest_of([t.ref.digest for t in tasks]), licence=licence)
    for agent in agents:
        yield Component(kind="agent", name=agent.name, version=agent.manifest.version, licence=_of_agent(agent))
    for image in shipment.images.values():
        licence = (image.settings.get("Labels") or {}).get(_LABEL, _IN_AN_IMAGE)
        yield Component(kind="image", name=image.title, version=image.id, licence=licence)
    for wheel in dict.fromkeys(map(_of_wheel, wheels)):
        yield wheel
        if wheel.name == "litellm":
            yield wheel.model_copy(update={"kind": "prices"})


def _of_agent(agent: Agent) -> str:
    if not (image := agent.manifest.install.image):
        return "MIT" if agent.shipped else UNKNOWN
    stated = re.search(f'{_LABEL}="(.+?)"', (assets.IMAGES / image / "Dockerfile").read_text())
    return stated[1] if stated else UNKNOWN


def _of_wheel(path: Path) -> Component:
    with zipfile.ZipFile(path) as wheel:
        name = next(name for name in wheel.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
        facts = BytesHeaderParser().parsebytes(wheel.read(name))
    classes = [line.rpartition(" :: ")[2] for line in facts.get_all("Classifier", []) if line.startswith("License ::")]
    licence = facts["License-Expression"] or ", ".join(classes) or str(facts["License"] or UNKNOWN).splitlines()[0]
    return Component(kind="wheel", name=facts["Name"], version=facts["Version"], licence=licence)
