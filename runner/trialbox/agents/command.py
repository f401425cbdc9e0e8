"""The `command` protocol: the prompt on stdin, then closed."""

from trialbox.core.agent import Launch
from trialbox.core.sandbox import Command, Sandbox


def drive(sandbox: Sandbox, launch: Launch) -> int:
    process = sandbox.spawn(Command(launch.argv, launch.env, stdout=launch.stdout, stderr=launch.stderr))
    process.write(launch.prompt)
    process.close_stdin()
    return process.wait()
