import signal
import subprocess
import sys

STUCK = """import time
from trialbox.cli.interrupts import handle_interrupts, on_interrupt_say
handle_interrupts()
on_interrupt_say("how to go on")
try:
    print(flush=True)
    time.sleep(600)
finally:
    time.sleep(600)
"""


def test_winding_down_that_hangs_is_cut_short():
    with subprocess.Popen([sys.executable, "-c", STUCK], stdout=-1, stderr=-1, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("Interrupted.\nhow to go on\n", 130)
