"""Work in a thread that does not keep the program from ending."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from trialbox.core.errors import Result


def in_thread(work: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """For work whose result or error is wanted."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    in_thread(run)
    return future
