"""One app for each folder. A second launch opens the first."""

import html
import socket
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from trialbox.core.errors import InputError
from trialbox.store.durable import write_text
from trialbox.ui.guard import HOST, Guard
from trialbox.ui.home import HOME, make_home
from trialbox.ui.launches import sweep

_DOOR = HOME / "open.html"
_BEFORE, _AFTER = '<!doctype html><title>trialbox</title><meta http-equiv="refresh" content="0;url=', '">'


def open_app(port: int, in_browser: bool, say: Callable[[str], None], in_container: bool) -> None:
    """Returns when the app is quit, or at once if it was running already."""

    def show(link: str) -> None:
        if not in_browser:
            say(f"Open this link, and give it to no one: {link}")
            return
        say(f"Opening {link.partition('#')[0]} in your browser. If nothing opens, use `trialbox ui --no-browser`.")
        # Other users can read a browser's command line, so it gets a private file that leads to the link.
        webbrowser.open(_DOOR.absolute().as_uri())

    make_home()
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(HOME / "app.lock", blocking=False))
        except Timeout:
            show(_running_link())
            return
        _DOOR.unlink(missing_ok=True)
        listener = stack.enter_context(_listen(port, in_container))
        guard = Guard(listener.getsockname()[1])
        write_text(_DOOR, _BEFORE + html.escape(guard.link) + _AFTER)
        stack.callback(_DOOR.unlink, missing_ok=True)
        threading.Thread(target=show, args=(guard.link,), daemon=True).start()  # Some browsers keep their caller.
        sweep()
        from trialbox.ui.server import serve  # While the browser starts.

        serve(listener, guard, in_container)


def _listen(port: int, in_container: bool) -> socket.socket:
    """A port that is published on the host's loopback arrives at the container's own address."""
    try:
        return socket.create_server(("0.0.0.0" if in_container else HOST, port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}. Choose another, or leave it out.") from None


def _running_link() -> str:
    for _ in range(100):  # It may have started a moment ago.
        with suppress(FileNotFoundError):
            return html.unescape(_DOOR.read_text().removeprefix(_BEFORE).removesuffix(_AFTER))
        time.sleep(0.05)
    raise InputError(f"the app is running, but {_DOOR} is gone. Quit it, and start it again.")
