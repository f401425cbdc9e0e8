"""What a worker that is ready tells the client of itself."""

import socket
from pathlib import Path

from trialbox.core.frozen import digest_of
from trialbox.core.sandbox import Root
from trialbox.engine.cluster.briefing import passed_to
from trialbox.engine.cluster.messages import Offer, Setting
from trialbox.engine.venue import Here

_BOOT = Path("/proc/sys/kernel/random/boot_id")


def offer_of(here: Here, threads: int) -> Offer:
    isolation, judges = here.bench.isolation, here.bench.judges
    roots = (
        (task, agent, Root(digest=root.digest, base="", mounts={}, env={}, users=root.users))
        for (task, agent), root in here.roots.items()
    )
    return Offer(
        isolation=isolation,
        seats=min(threads, here.jobs),
        machine=digest_of(_BOOT.read_text() if _BOOT.exists() else socket.gethostname()),
        machine_seats=None if here.settings.jobs else here.jobs,
        setting=Setting(
            routes=here.models.routes if here.models else {},
            driver=judges.driver if judges else None,
            judges={name: tuple(judges.routes_of(task)) for name, task in here.selection.tasks.items() if judges},
            roots=tuple(roots),
            passed=passed_to(here.selection, here.variables),
        ),
    )
