"""Ctrl-C ends the program within two seconds, whatever it is waiting for."""

import os
import signal
import sys
import threading

INTERRUPTED = 130
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_PATIENCE = 1.6
_last_words = ["Interrupted."]


def on_interrupt_say(line: str) -> None:
    _last_words[1:] = [line]


def say_last_words() -> None:
    while _last_words:
        print(_last_words.pop(0), file=sys.stderr, flush=True)


def _give_up() -> None:
    """Results are on disk already, and sandboxes end with the process."""
    if sys.stderr.isatty():
        sys.stderr.write("\x1b[?25h\n")  # The live display hides the cursor.
    say_last_words()
    os._exit(INTERRUPTED)


def _interrupt(*_: object) -> None:
    for number in _SIGNALS:  # A second one would only cut short the reports.
        signal.signal(number, lambda *_: None)
    timer = threading.Timer(_PATIENCE, _give_up)
    timer.daemon = True
    timer.start()
    raise KeyboardInterrupt


def handle_interrupts() -> None:
    for number in _SIGNALS:
        signal.signal(number, _interrupt)
