"""The `command` protocol: the prompt on stdin, then closed. A follow-up message starts the program again."""

from trialbox.core.agent import Launch
from trialbox.core.capture import Capture
from trialbox.core.sandbox import Command, Sandbox

MAX_ANSWER = 1 << 16


def drive(sandbox: Sandbox, launch: Launch) -> int:
    argv, code = launch.argv + launch.follow_up * bool(launch.conversation), 0
    launch.keep("last")
    while not code and (exchange := launch.next_exchange()):
        printed = Capture(MAX_ANSWER, launch.stdout)
        process = sandbox.spawn(Command(argv, launch.env, printed, launch.stderr))
        process.write(exchange.message.encode())
        process.close_stdin()
        code = process.wait()
        exchange.answer, argv = str(printed).strip(), launch.argv + launch.follow_up
    return code
