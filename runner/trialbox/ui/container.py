"""The app as a container's command. Every run in the container would be killed the moment that it returned."""

import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from trialbox.core.errors import InputError
from trialbox.store.folder import RESULTS
from trialbox.ui import launches


def outlive_runs(app: Callable[[], None], say: Callable[[str], None]) -> None:
    """After Quit the runs go on. When the container is stopped they end as at Ctrl-C, with their reports written."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        app()
        while runners := _runners():
            say("The app has quit. Its container ends when its runs have.")
            psutil.wait_procs(runners.values())
    except KeyboardInterrupt:
        runners = _runners()
        for folder in runners:
            with suppress(InputError):  # It has just ended.
                launches.stop(folder)
        psutil.wait_procs(runners.values())


def _runners() -> dict[Path, psutil.Process]:
    return {folder: runner for folder in RESULTS.glob("[!.]*/") if (runner := launches.runner_of(folder))}
